name 'nginx'
version '1.0.0'
description 'Installs nginx, configures it and keeps it running.'
