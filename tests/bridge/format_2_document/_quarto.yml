execute:
  echo: false
