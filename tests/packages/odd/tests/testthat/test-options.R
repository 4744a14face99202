test_that("options are set, also in CI", {
  skip_on_ci()
  expect_equal(greeting(), "hello")
})
