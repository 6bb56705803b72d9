package toolchains

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/text/version"
)

func (f *Finder) xcodePlaces(ctx context.Context) []string {
	selected, _ := proc.Ask(ctx, "xcode-select", "--print-path")
	return slices.Concat(variables("DEVELOPER_DIR"), []string{selected},
		f.system("Applications/Xcode*.app/Contents/Developer"), f.system("Library/Developer/CommandLineTools"))
}

// describeXcode asks xcrun, which refuses when the licence is not accepted or an upgrade of macOS has emptied the folder.
func describeXcode(ctx context.Context, developerDir string) (Tool, error) {
	xcrun := func(args ...string) (string, error) {
		return proc.Cmd{Args: append([]string{"xcrun"}, args...), Env: proc.BaseEnv().With(proc.Env{"DEVELOPER_DIR": developerDir})}.Text(ctx)
	}
	clang, err := xcrun("clang", "--version")
	if err != nil {
		return Tool{}, err
	}
	sdk, err := xcrun("--sdk", "macosx", "--show-sdk-path")
	return Tool{Kind: Xcode, Path: developerDir, Version: version.Find(clang), Headers: filepath.Join(sdk, "usr", "include")}, err
}

func describeRealpath(ctx context.Context, path string) (Tool, error) {
	if relative, _ := proc.Ask(ctx, path, "--relative-to=/", "/"); strings.TrimSpace(relative) != "." {
		return Tool{}, errors.New("it is not GNU's, and has no --relative-to")
	}
	return describeProgram(ctx, Realpath, path), nil
}
