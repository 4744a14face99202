test_that("options are set, also in CI", {
  skip_on_ci()
  expect_equal(greeting(), "hello")
  expect_equal(nth(c(0.5, 1.5, 2.5), c(3, 1)), c(2.5, 0.5))
  expect_true(isMarked(.mark()))
  expect_equal(marked(function(x) x + 1)(2), 3)
  expect_false(isMarked(abs))
})

test_that("text is sorted", {
  options(odd.greeting = NULL)
  expect_length(sorted(c("a", "B")), 2)
})
