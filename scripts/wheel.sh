# shellcheck shell=bash disable=SC2154
# ./dev wheel: the Python package and the program, with every library that they need but the OpenCL driver.

# bundle_wheel WHEEL FOLDER TOOLS [FLAGS]: writes the manylinux wheel into FOLDER, with the virtual environment TOOLS.
# auditwheel counts on a system for GLib, X11, expat, zlib and libatomic. A server may lack them, so they leave its list.
bundle_wheel() {
  quietly "$3/bin/pip" install "${wheel_tools[@]}" &&
    sed -i -E '/"lib_whitelist"/ s/, "lib(glib-2\.0|X11|Xext|Xrender|expat|z)\.so\.[0-9]+"|"libatomic\.so\.1", //g' \
      "$3"/lib/python*/site-packages/auditwheel/policy/manylinux-policy.json &&
    PATH=$3/bin:$PATH quietly auditwheel repair --wheel-dir "$2" "${@:4}" "$1"
}

dev_wheel() {
  local folder=$root/build/wheel
  install_packages "${build_packages[@]}" "${wheel_packages[@]}"
  rm -rf "$folder"
  python3 -m venv "$folder/tools"
  say "building in $folder"
  quietly "$folder/tools/bin/pip" wheel --no-deps --wheel-dir "$folder" "$root"
  bundle_wheel "$folder"/clspai-*.whl "$root/dist" "$folder/tools"
  ls "$root"/dist/clspai-*.whl
}
