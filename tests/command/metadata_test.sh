#!/bin/bash
# What classes leave behind, and what they count for.
source tests/command/prelude.sh

# below MOST LOAD: the figure that Metadata prints for LOAD is less than MOST.
below() {
  local figure
  figure=$("$tenon" -Xms48m -Xmx48m -XX:+AlwaysPreTouch Metadata "$2") && ((figure < $1)) ||
    fail "$2: $figure is not below $1"
}

# Each of these takes 30 MB or more if it gives nothing back.
for load in failures look-ups unloaded burst; do below 10000 "$load"; done
below 20 race

# HotSpot's figure leaves out the texts.
hotspot=$("$jdk/bin/java" -Xshare:off Metadata compiler)
below $((hotspot * 3 / 2)) compiler
