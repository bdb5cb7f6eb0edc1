# What the deployment and package tests need: docker-compose, Caddy, and later versions of Node.
apt_install docker-compose

# Unpacked, since installing it would start a web server.
if [ ! -d "$tools/caddy" ]; then
  apt_get update
  work=$(mktemp -d "$tools/partial.XXXXXX")
  (cd "$work" && apt-get -qq -o "APT::Sandbox::User=$(id -un)" download caddy && dpkg-deb -x caddy*.deb root)
  mv "$work/root" "$tools/caddy"
  rm -rf "$work"
fi

for major in 24 26; do
  "$tools/node-$major/bin/node" --version >/dev/null 2>&1 && continue
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba, or unpack Node $major so that it is at $tools/node-$major/bin/node." >&2
    exit 1
  fi
  rm -rf "$tools/node-$major"
  micromamba create -q -y -p "$tools/node-$major" --override-channels -c conda-forge "nodejs=$major"
done
