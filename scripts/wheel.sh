# shellcheck shell=bash disable=SC2154
# ./dev wheel: the Python package and the program, with every library that they need but the OpenCL driver.

# copy_licences LIBRARIES FOLDER: for each bundled library, the terms of the package that it came from, and the common
# texts that those refer to. auditwheel has put a hash into each name.
copy_licences() {
  local library name package text
  for library in "$1"/*; do
    name=$(sed -E 's/-[0-9a-f]{8}\././' <<<"${library##*/}")
    package=$(dpkg-query --search "*/$name" | sed -n '/^[^ ]*: /{s/:.*//p;q}')
    install -D -m 644 "/usr/share/doc/$package/copyright" "$2/$name.txt" ||
      say "no Debian package gives the licence of $name; add it before you pass the wheel on"
  done
  for text in /usr/share/common-licenses/*; do
    if grep -qsrF "common-licenses/${text##*/}" "$2"; then
      install -D -m 644 "$text" "$2/common-licenses/${text##*/}" || return
    fi
  done
}

# bundle_wheel WHEEL FOLDER TOOLS: writes the manylinux wheel into FOLDER, with the virtual environment TOOLS.
# auditwheel counts on a system for GLib, X11, expat, zlib and libatomic. A server may lack them, so they leave its list.
bundle_wheel() {
  local draft=$3/draft
  rm -rf "$draft" && mkdir -p "$2" &&
    quietly "$3/bin/pip" install "${wheel_tools[@]}" &&
    sed -i -E '/"lib_whitelist"/ s/, "lib(glib-2\.0|X11|Xext|Xrender|expat|z)\.so\.[0-9]+"|"libatomic\.so\.1", //g' \
      "$3"/lib/python*/site-packages/auditwheel/policy/manylinux-policy.json &&
    PATH=$3/bin:$PATH quietly auditwheel repair --zip-compression-level 0 --wheel-dir "$draft" "$1" &&
    quietly "$3/bin/wheel" unpack --dest "$draft" "$draft"/*.whl &&
    copy_licences "$draft"/*/clspai.libs "$(echo "$draft"/*/*.dist-info)/licenses" &&
    quietly "$3/bin/wheel" pack --dest-dir "$2" "$draft"/*/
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
