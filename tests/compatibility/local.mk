EXTRA_DIST += tests/compatibility/README.md tests/compatibility/make_samples.sh tests/compatibility/transplant.py \
	tests/compatibility/v1
