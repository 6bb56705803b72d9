package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/pyenv"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/tree"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/internal/wheel"
	"github.com/tfwheel/tfwheel/patches"
)

// packed returns the slot's finished wheel, or "".
func (b *build) packed() string { return newestWheel(b.slot.In("wheel")) }

func newestWheel(dir string) (path string) {
	entries, _ := os.ReadDir(dir)
	var newest time.Time
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), ".whl") && !info.ModTime().Before(newest) {
			path, newest = filepath.Join(dir, entry.Name()), info.ModTime()
		}
	}
	return path
}

// pack makes the wheel, unless Bazel's outputs and all else that goes into it are as they were.
func (b *build) pack(ctx context.Context) (report.Status, error) {
	if !b.plan.MakesWheel() {
		return report.Skipped, nil
	}
	outputs := filepath.Join(b.bazelBin(), tree.PipPackage, "wheel_house")
	script := b.plan.PackageCommand()
	if script != nil {
		outputs = filepath.Join(b.bazelBin(), tree.PipPackage, "build_pip_package.runfiles")
		if err := b.repairRunfiles(outputs, script[0]); err != nil {
			return report.Failed, err
		}
	}
	digests, err := digestFiles(outputs)
	if err != nil {
		return report.Failed, err
	}
	settings, python := b.in.Recipe.Wheel, b.in.Kit.Python
	options := wheel.RepackOptions{Name: settings.Name, Python: "cp" + strings.ReplaceAll(version.Cut(python.Version, 2), ".", ""), ABI: python.ABI, Time: b.wheelTime()}
	if strings.Contains(settings.VersionSuffix, "{date}") {
		b.plan.Lock.Date = b.versionDate()
	}
	versionOf := func(own string) string { return b.in.Recipe.Version(own, b.plan.Lock.Date, b.plan.Source.Commit) }
	key := store.Key(digests, b.plan.Lock.Source.SHA256, b.plan.Lock.Edits, b.plan.Layout.Python, settings, options, versionOf(""), b.plan.BuiltAgainst())
	withWheel := func() string {
		digest, _ := store.FileDigest(b.packed())
		return store.Key(key, filepath.Base(b.packed()), digest)
	}
	if b.slot.Packaged == withWheel() {
		return report.Cached, nil
	}
	b.slot.Packaged = ""
	if err := errors.Join(b.slot.Save(), os.RemoveAll(b.slot.In("wheel")), os.RemoveAll(b.slot.In(plan.RawWheels)), os.Mkdir(b.slot.In("wheel"), 0o755)); err != nil {
		return report.Failed, err
	}
	defer os.RemoveAll(b.slot.In(plan.RawWheels))
	if script != nil {
		outputs = b.slot.In(plan.RawWheels)
		home := filepath.Join(outputs, "home")
		if err := writePackagingHome(home, b.plan.Lock.BuildPackages); err != nil {
			return report.Failed, err
		}
		env := b.plan.Env.With(proc.Env{"PYTHON_BIN_PATH": b.plan.Layout.Python, "HOME": home})
		if err := b.packageWith(ctx, proc.Cmd{Args: script, Dir: b.slot.Tree, Env: env}); err != nil {
			return report.Failed, err
		}
	}
	raw := newestWheel(outputs)
	if raw == "" {
		return report.Failed, finding.Errorf(finding.PackageFailed, "the packaging left no wheel in %s", outputs).WithFix("The whole log is %s.", b.report.Log)
	}
	if settings.Manylinux != "" {
		if raw, err = b.manylinux(ctx, raw, options); err != nil {
			return report.Failed, err
		}
	}
	if parts := strings.Split(filepath.Base(raw), "-"); settings.VersionSuffix != "" && len(parts) > 1 {
		options.Version = versionOf(parts[1])
	}
	own, err := wheel.Requires(raw)
	if err != nil {
		return report.Failed, err
	}
	options.Requires = b.plan.BuiltAgainst().Requirements(own)
	if _, err := wheel.Repack(raw, b.slot.In("wheel"), options); err != nil {
		return report.Failed, err
	}
	b.slot.Packaged = withWheel()
	return report.Ran, b.slot.Save()
}

// writePackagingHome makes a home folder whose settings keep bdist_wheel from compressing, on one core, what is repacked anyway.
// The wheel package has that option from 0.34 on, and refuses one that it does not know.
func writePackagingHome(dir string, installed []string) error {
	settings := ""
	if release, listed := pyenv.Pinned(installed, "wheel"); listed && version.AtLeast(release, "0.34") {
		settings = "[bdist_wheel]\ncompression = stored\n"
	}
	return store.WriteFile(filepath.Join(dir, ".pydistutils.cfg"), []byte(settings), 0o644)
}

func (b *build) packageWith(ctx context.Context, cmd proc.Cmd) error {
	mark := b.log.mark()
	cmd.Line = b.log.line
	if err := cmd.Run(ctx); err != nil {
		return b.log.explain(mark, finding.PackageFailed, err)
	}
	return nil
}

func (b *build) repairRunfiles(dir, script string) error {
	text, err := os.ReadFile(script)
	if err != nil {
		return finding.Errorf(finding.PackageFailed, "Bazel made no packaging script: %v", err).WithFix("Take out of [bazel] flags what keeps Bazel from building, such as --nobuild.")
	}
	made, err := patches.RepairRunfiles(dir, b.in.Workspace.Name, text)
	if len(made) > 0 {
		b.report.Findings.Add(finding.Notef(finding.RunfilesLayout, "Bazel put the runfiles one folder below where the packaging script looks; %s made beside it", strings.Join(made, ", ")).WithFix("Nothing to do."))
	}
	return err
}

// digestFiles returns each file's digest by its path below dir, following links to files.
func digestFiles(dir string) (map[string]string, error) {
	digests := map[string]string{}
	return digests, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(filepath.Join(dir, path)); err == nil && statErr == nil && info.Mode().IsRegular() {
			digests[path], err = store.FileDigest(filepath.Join(dir, path))
		}
		return err
	})
}

// wheelTime dates the wheel's files.
func (b *build) wheelTime() time.Time { return sourceDateOr(time.Unix(b.plan.Lock.Source.Time, 0)) }

// versionDate is the day that {date} stands for. It is the same for a whole matrix, and for a repeat from the lock.
func (b *build) versionDate() string {
	if b.in.Locked != nil && b.in.Locked.Date != "" {
		return b.in.Locked.Date
	}
	return sourceDateOr(b.started).Format("20060102")
}

func sourceDateOr(other time.Time) time.Time {
	if seconds, err := strconv.ParseInt(os.Getenv("SOURCE_DATE_EPOCH"), 10, 64); err == nil {
		other = time.Unix(seconds, 0)
	}
	return other.UTC()
}
