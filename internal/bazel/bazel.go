// Package bazel runs Bazel and follows its progress.
package bazel

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/tfwheel/tfwheel/internal/proc"
)

// Without a terminal, old Bazels start their lines with underscores.
var progressLine = regexp.MustCompile(`^(?:_+|INFO: )?\[([\d,]+) / ([\d,]+)\] *(.*)`)

// Progress is how far a build has come. The total grows while Bazel finds more to do.
type Progress struct {
	Done, Total int
	Action      string
}

// Run runs a Bazel command line, and hands its progress, and every line, to the functions.
func Run(ctx context.Context, cmd proc.Cmd, progress func(Progress)) error {
	each := cmd.Line
	cmd.Line = func(line string) {
		each(line)
		if p, ok := ParseProgress(line); ok {
			progress(p)
		}
	}
	return cmd.Run(ctx)
}

// ParseProgress reads a line such as "[1,234 / 5,678] Compiling a.cc".
func ParseProgress(line string) (Progress, bool) {
	match := progressLine.FindStringSubmatch(line)
	// Old Bazels count the objects of a git clone in the same form.
	if match == nil || strings.HasPrefix(match[3], "Cloning") {
		return Progress{}, false
	}
	done, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
	total, _ := strconv.Atoi(strings.ReplaceAll(match[2], ",", ""))
	return Progress{done, total, match[3]}, true
}

// StandIn returns the script that ./configure finds as "bazel". It gives the version, which is all that
// the script needs. Some releases would also run `bazel clean --expunge`, and fetch what no wheel uses.
func StandIn(version string) string {
	return fmt.Sprintf(`#!/bin/sh
for argument in "$@"; do
  case $argument in
    --version) echo %s; exit ;;
    version) echo %s; exit ;;
  esac
done
echo "tfwheel leaves out: bazel $*" >&2
`, shellquote.Join("bazel "+version), shellquote.Join("Build label: "+version))
}
