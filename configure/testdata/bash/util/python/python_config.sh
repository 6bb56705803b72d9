#!/bin/bash
echo "Type the Python library path."
read b || true
echo "libraries=$b"
