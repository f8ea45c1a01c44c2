# Includes point only down the layers.
install_packages python3
$python .ci/check_layers.py
