include hle/titles/standin/local.mk
