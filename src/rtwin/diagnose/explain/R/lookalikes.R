# The table's rows as changes.

# `table` is a list of columns.
lookalikes_at <- function(site, table) {
  if (package_of(site$fun) == "R_GlobalEnv") return(NULL)  # The user's own function, whatever its name.
  own <- grep(sprintf(" %s ", site$name), paste("", table$functions, ""), fixed = TRUE)
  direct <- each(own, function(number) {
    row <- lapply(table, `[[`, number)
    if (!is.na(row$only_in) && package_of(site$fun) != row$only_in) return(NULL)
    if (is.na(row$set)) {
      shown <- sprintf(if (is_word(site$name)) "%s()" else "`%s`", site$name)
      return(change("lookalike", paste(shown, row$doing), swap(site, call(".rtwin_like", number, site$head)), number))
    }
    values <- settings_of(row)
    change("lookalike", call_text(site$name, values), set_arguments(site, values), number)
  })
  c(direct, lookalikes_within(site, table))
}

settings_of <- function(row) as.list(parse(text = sprintf("list(%s)", row$set), keep.source = FALSE)[[1L]])[-1L]

# A package's function may call sd() or scale() in its turn.
lookalikes_within <- function(site, table) {
  method <- site$methods[1L]
  if (is.null(names(method)) || !isNamespace(environment(method[[1L]])) || site$in_formula) return(NULL)
  inner <- setdiff(all.names(body(method[[1L]]), unique = TRUE), site$name)
  each(which(table$within & table$functions %in% inner), function(number) {
    name <- table$functions[[number]]
    other <- call(".rtwin_within", number, name, names(method), package_of(method[[1L]]))
    text <- sprintf("the %s() within %s() %s", name, site$name, table$doing[[number]])
    change("within", text, swap(site, other), number)
  })
}

# Edited code finds these three on the search path.
offer_lookalikes <- function(table) {
  home <- attach(NULL, name = "rtwin:lookalikes")
  home$.rtwin_with <- with_arguments
  home$.rtwin_like <- like <- function(number, real) {
    imitation <- parse(text = table$like[[number]], keep.source = FALSE)
    eval(imitation, list2env(list(real = real), parent = environment(each)))
  }
  home$.rtwin_within <- function(number, name, method, package) {
    fun <- get(method, asNamespace(package))
    imitation <- like(number, get(name, asNamespace("stats"), mode = "function"))
    swapped <- function(code) {
      if (head_of(code) == name) code[[1L]] <- imitation
      if (is.call(code)) for (at in positions(code)) if (is.call(code[[at]])) code[[at]] <- swapped(code[[at]])
      code
    }
    body(fun) <- swapped(body(fun))
    fun
  }
}

with_arguments <- function(real, values) {
  force(real)
  function(...) {
    given <- list(...)
    given[names(values)] <- values
    do.call(real, given, quote = TRUE)
  }
}
