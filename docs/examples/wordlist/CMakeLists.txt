cmake_minimum_required(VERSION 3.20)
project(wordlist C)

add_library(wordlist src/wordlist.c)
target_include_directories(wordlist PUBLIC src)

enable_testing()
add_executable(test_wordlist tests/test_wordlist.c)
target_link_libraries(test_wordlist wordlist)
add_test(NAME wordlist COMMAND test_wordlist)
