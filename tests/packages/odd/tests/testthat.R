options(odd.greeting = "hello")
testthat::test_check("odd")
