package engine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/system/owned"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// compileLog is the slot's log of the last run in which Bazel had work to do for an artifact.
const compileLog = "compile.log"

// Delivery is what a product leaves in the out folder. Each file's name is an ending for Stem.
type Delivery struct {
	Stem string
	// Artifact is the path of the product's own file, if it has one, and Suffix that file's ending.
	Artifact, Suffix string
	// Beside returns the other files of a build that passed, and notes them in its report. Base is the path less its ending.
	Beside func(base, artifactDigest string, final *report.Report) []owned.File
}

// ProbeOut finds an out folder that cannot be written to now, and not after the build.
func ProbeOut(dir string) error {
	store.RemovePartial(dir)
	err := errors.Join(os.MkdirAll(dir, 0o755), owned.Finish(dir))
	if err == nil {
		var probe string
		probe, err = os.MkdirTemp(dir, store.PartialPattern)
		_ = os.Remove(probe)
	}
	if err != nil {
		return finding.Errorf(finding.PathUnsupported, "nothing can be written to %s: %v", dir, err).WithFix("Name another folder with --out.")
	}
	return nil
}

// NoteCompiled records that Bazel had work to do in this run. For an artifact, the log gets a second name, which outlasts the runs that compile nothing.
func (r *Run) NoteCompiled(forArtifact bool) {
	r.compiled = true
	if !forArtifact {
		return
	}
	kept := r.Slot.In(compileLog)
	_ = os.Remove(kept)
	if os.Link(r.Report.Log, kept) != nil {
		_ = store.Write(kept, 0o644, r.Log.copyTo)
	}
}

// Deliver writes the files, the log and the report into dir together. Those of a failed build go apart.
func (r *Run) Deliver(dir string, d Delivery) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if r.Report.Findings.Failed() {
		return r.deliverFailure(filepath.Join(dir, report.FailedDir, r.Report.Started.Format("20060102T150405Z-")+d.Stem), d)
	}
	return r.deliverSuccess(filepath.Join(dir, d.Stem), d)
}

func (r *Run) deliverFailure(base string, d Delivery) error {
	final := r.Report
	final.Log = base + report.LogSuffix
	files := []owned.File{{Name: report.LogSuffix, Write: r.Log.copyTo}}
	if d.Artifact != "" {
		// No installer takes this name, so the file cannot be published by mistake.
		rejected := d.Suffix + ".rejected"
		final.Rejected = base + rejected
		files = append(files, owned.File{Name: rejected, Write: store.From(d.Artifact)})
	}
	return r.deliverFiles(base, final, files)
}

func (r *Run) deliverSuccess(base string, d Delivery) (err error) {
	var files []owned.File
	digest := ""
	// Without an artifact, no file in the out folder tells.
	deliveredBefore := !r.compiled
	if d.Artifact != "" {
		if digest, err = store.FileDigest(d.Artifact); err != nil {
			return err
		}
		present, _ := store.FileDigest(base + d.Suffix)
		deliveredBefore = present == digest
		if !deliveredBefore {
			files = append(files, owned.File{Name: d.Suffix, Write: store.From(d.Artifact)})
		}
	}
	final := r.Report
	logs := r.logsFor(base, deliveredBefore, d.Artifact != "")
	final.Log = base + logs[0].Name
	files = slices.Concat(files, logs, d.Beside(base, digest, &final))
	if err := r.deliverFiles(base, final, files); err != nil || final.Log == base+report.RerunLogSuffix {
		return err
	}
	return owned.Remove(base+report.RerunLogSuffix, report.IsOurs)
}

// logsFor returns the logs to write, this run's first. The one beside an artifact stays that of the build which compiled it.
func (r *Run) logsFor(base string, deliveredBefore, hasArtifact bool) []owned.File {
	rerun := owned.File{Name: report.RerunLogSuffix, Write: r.Log.copyTo}
	if deliveredBefore && owned.Is(base+report.LogSuffix, report.IsOurs) {
		return []owned.File{rerun}
	}
	if earlier := r.Slot.In(compileLog); hasArtifact && !r.compiled && owned.Is(earlier, report.IsOurs) {
		return []owned.File{rerun, {Name: report.LogSuffix, Write: store.From(earlier)}}
	}
	return []owned.File{{Name: report.LogSuffix, Write: r.Log.copyTo}}
}

// deliverFiles writes the report together with the files, whose names are endings for base.
func (r *Run) deliverFiles(base string, final report.Report, files []owned.File) error {
	files = append(files, owned.File{Name: report.Suffix, Write: final.Write})
	for i := range files {
		files[i].Name = filepath.Base(base) + files[i].Name
	}
	err := owned.WriteTogether(filepath.Dir(base), report.IsOurs, files)
	if err == nil {
		r.Report = final
	}
	return err
}
