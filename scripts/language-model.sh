#!/usr/bin/env bash
# Runs docs/examples/language_model.py: GPT-2 with float and with quantised weights, checked against
# NumPy. It downloads the model (350 MB), and builds the library unless CLGEMM_LIBRARY names one.
#
#   scripts/language-model.sh [PROMPT] [--model NAME] [--tokens COUNT]
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

install_build_packages python3-numpy python3-pyopencl python3-venv
install_python_packages model gguf huggingface_hub safetensors 'tokenizers>=1'
if [[ -z ${CLGEMM_LIBRARY:-} ]]; then
  build default clgemm
  export CLGEMM_LIBRARY=$PWD/build/lib/libclgemm.so
fi
PYTHONPATH=library/python build-tools/python-model/bin/python docs/examples/language_model.py "$@"
