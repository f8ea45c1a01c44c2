# pip installs the last commit from a git URL, and this build as a wheel. Each then runs with no checkout.
install_packages python3-pip python3-setuptools python3-venv python3-wheel
./quickstart build
enter_scratch_folder
git clone -q "$root" checkout

offline=(-q --no-index --no-build-isolation)
TWINSTEP_BUILD=$root/build $python -m pip wheel "${offline[@]}" --no-deps ./checkout
for way in wheel git; do $python -m venv --system-site-packages --without-pip $way; done
wheel/bin/python -m pip install "${offline[@]}" twinstep-*.whl
git/bin/python -m pip install "${offline[@]}" "git+file://$scratch/checkout"
rm -rf checkout twinstep-*.whl

for way in wheel git; do
    echo "Installed from $way:"
    check_main_job $way/bin/twinstep
done
