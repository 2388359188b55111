<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-gridlab">
    <comment>gridlab world</comment>
    <sub-class-of type="text/plain"/>
    <icon name="gridlab"/>
    <glob pattern="*.gridlab"/>
  </mime-type>
</mime-info>
