include_guard(GLOBAL)

# add_pytest(name FILE file [SELECT expression] [ENVIRONMENT ...] [LABELS label...] [TIMEOUT s])
# Runs the file, or the tests of it that `pytest -k` selects, with support/harness.py to import.
function(add_pytest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FILE;SELECT;TIMEOUT" "ENVIRONMENT;LABELS")
  if(NOT arg_SELECT)
    set(arg_SELECT test_)
  endif()
  add_command_test(${name}
    COMMAND /usr/bin/python3 -m pytest -q -p no:cacheprovider -k ${arg_SELECT}
            ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FILE}
    ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support BUILD_FOLDER=${PROJECT_BINARY_DIR}
                ${arg_ENVIRONMENT}
    LABELS ${arg_LABELS} TIMEOUT ${arg_TIMEOUT})
endfunction()
