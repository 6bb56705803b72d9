package pipeline

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/owned"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/sbom"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
)

// lockNow returns the plan's lock with all that has been fetched for it.
func (b *build) lockNow() *lock.Lock {
	l := *b.plan.Lock
	l.Traffic = b.traffic.Plus(b.record.Bazel)
	if b.wheel != nil {
		l.Traffic = l.Plus(b.record.Checks)
	}
	return &l
}

// deliver writes the build's files into the out folder.
func (b *build) deliver() error {
	if b.report.Unchanged || b.report.Findings.Has(finding.RecipeInvalid) {
		return nil
	}
	dir, err := filepath.Abs(b.out())
	if err != nil {
		return err
	}
	stem := strings.TrimSuffix("py"+version.Cut(b.report.Python, 2)+"-"+b.report.Accelerator, "-")
	if b.wheel != nil {
		stem = strings.TrimSuffix(filepath.Base(b.wheel.Path), ".whl")
	} else if len(b.Recipe.Targets) > 0 {
		stem = "targets-" + stem
	}
	if b.report.Findings.Failed() {
		return b.deliverFailure(filepath.Join(dir, report.FailedDir, b.report.Started.Format("20060102T150405Z-")+stem))
	}
	return b.deliverSuccess(filepath.Join(dir, stem))
}

// probeOut finds an out folder that cannot be written to now, and not after the build.
func (b *build) probeOut() error {
	store.RemovePartial(b.out())
	err := errors.Join(os.MkdirAll(b.out(), 0o755), owned.Finish(b.out()))
	if err == nil {
		var probe string
		probe, err = os.MkdirTemp(b.out(), store.PartialPattern)
		_ = os.Remove(probe)
	}
	if err != nil {
		return finding.Errorf(finding.PathUnsupported, "nothing can be written to %s: %v", b.out(), err).WithFix("Name another folder with --out.")
	}
	if !b.plan.MakesWheel() {
		return nil
	}
	// A name with parts that only the build can tell matches no file, and is checked at the end.
	return report.CheckPlace(filepath.Join(b.out(), strings.TrimSuffix(b.plan.Wheel, ".whl")))
}

func (b *build) deliverFailure(base string) error {
	final := b.report
	final.Log = base + report.LogSuffix
	files := []owned.File{{Name: report.LogSuffix, Write: b.log.copyTo}}
	if b.wheel != nil {
		final.Rejected = base + report.RejectedSuffix
		files = append(files, owned.File{Name: report.RejectedSuffix, Write: store.From(b.wheel.Path)})
	}
	return b.deliverFiles(base, final, files)
}

func (b *build) deliverSuccess(base string) error {
	b.record.Complete = true
	if err := b.saveRecord(); err != nil {
		return err
	}
	locked := b.lockNow()
	locked.Pages = nil
	final := b.report
	files := []owned.File{{Name: report.LockSuffix, Write: store.JSON(locked)}}
	// Other targets leave no file in the out folder by which to tell.
	deliveredBefore := !b.compiled()
	if b.wheel != nil {
		digest, err := store.FileDigest(b.wheel.Path)
		if err != nil {
			return err
		}
		final.Wheels = []report.Wheel{report.WheelAt(base, digest)}
		contents := sbom.Wheel{Name: b.wheel.Name, Version: b.wheel.Version, SHA256: digest, TensorFlow: b.plan.Source.Version, Lock: locked, Fetched: b.record.Bazel}
		files = append(files, owned.File{Name: report.SBOMSuffix, Write: contents.Write})
		present, _ := store.FileDigest(base + ".whl")
		deliveredBefore = present == digest
		if !deliveredBefore {
			files = append(files, owned.File{Name: ".whl", Write: store.From(b.wheel.Path)})
		}
	}
	logs := b.logsFor(base, deliveredBefore)
	final.Log = base + logs[0].Name
	if err := b.deliverFiles(base, final, append(files, logs...)); err != nil || final.Log == base+report.RerunLogSuffix {
		return err
	}
	return owned.Remove(base+report.RerunLogSuffix, report.IsOurs)
}

// logsFor returns the logs to write, this run's first. The one beside a wheel stays that of the build which compiled it.
func (b *build) logsFor(base string, deliveredBefore bool) []owned.File {
	rerun := owned.File{Name: report.RerunLogSuffix, Write: b.log.copyTo}
	if deliveredBefore && owned.Is(base+report.LogSuffix, report.IsOurs) {
		return []owned.File{rerun}
	}
	if earlier := b.slot.In(compileLog); b.wheel != nil && !b.compiled() && owned.Is(earlier, report.IsOurs) {
		return []owned.File{rerun, {Name: report.LogSuffix, Write: store.From(earlier)}}
	}
	return []owned.File{{Name: report.LogSuffix, Write: b.log.copyTo}}
}

// deliverFiles writes the report together with the files, whose names are suffixes of base. The wheel's sorts last.
func (b *build) deliverFiles(base string, final report.Report, files []owned.File) error {
	files = append(files, owned.File{Name: report.Suffix, Write: final.Write})
	for i := range files {
		files[i].Name = filepath.Base(base) + files[i].Name
	}
	err := owned.WriteTogether(filepath.Dir(base), report.IsOurs, files)
	if err == nil {
		b.report = final
	}
	return err
}
