#!/bin/sh
# Put Debian's MediaWiki where the tests and benchmark_outside.py look for it. Run it as root.
# The package is unpacked and not installed, because installing it would also start a web server.
set -eu
target=${MEDIAWIKI:-/usr/local/share/mediawiki}
[ ! -f "$target/api.php" ] || exit 0
apt-get update -qq
apt-get -o DPkg::Lock::Timeout=600 install -y -qq --no-install-recommends php-cli php-sqlite3 php-mbstring php-xml php-intl
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 777 "$scratch"
cd "$scratch"
apt-get download -qq mediawiki mediawiki-classes
for package in *.deb; do dpkg -x "$package" root; done
find root/usr/share/mediawiki -maxdepth 1 -type l -delete  # they point into /var/lib
mv root/usr/share/mediawiki "$target"
