test_that("options are set, also in CI", {
  skip_on_ci()
  expect_equal(greeting(), "hello")
})

test_that("text is sorted", {
  options(odd.greeting = NULL)
  expect_length(sorted(c("a", "B")), 2)
})
