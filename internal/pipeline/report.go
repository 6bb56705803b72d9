package pipeline

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/verify"
)

// Schema is the version of reports and of every command's JSON.
const Schema = 1

// The files beside a wheel have its name with these endings.
const (
	lockSuffix   = ".lock.json"
	reportSuffix = ".report.json"
)

// Status is how a step ended.
type Status string

// A step is Cached when an earlier run's result still holds.
const (
	Ran     Status = "ran"
	Cached  Status = "cached"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Step is one stage of a build.
type Step struct {
	Name    string  `json:"name"`
	Status  Status  `json:"status"`
	Seconds float64 `json:"seconds"`
}

// Wheel is a finished wheel, with the files beside it.
type Wheel struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	Report string `json:"report"`
	Lock   string `json:"lock"`
}

// Report is what became of the build for one Python.
type Report struct {
	Schema int          `json:"schema"`
	Source *plan.Source `json:"source,omitempty"`
	Python string       `json:"python,omitempty"`
	// Wheels has the wheel if it passed its checks. One that did not is kept at Rejected.
	Wheels   []Wheel        `json:"wheels"`
	Rejected string         `json:"rejected,omitempty"`
	Steps    []Step         `json:"steps"`
	Checks   []verify.Check `json:"checks"`
	Findings finding.List   `json:"findings"`
	Log      string         `json:"log,omitempty"`
	// Outputs is bazel-bin, for a build of other targets than the wheel.
	Outputs string `json:"outputs,omitempty"`
}

func newReport() Report {
	return Report{Schema: Schema, Wheels: []Wheel{}, Steps: []Step{}, Checks: []verify.Check{}, Findings: finding.List{}}
}

// lockNow returns the plan's lock with all that has been fetched for it.
func (b *build) lockNow() *lock.Lock {
	l := *b.plan.Lock
	l.Traffic = b.traffic.Plus(b.current(b.slot.Fetched))
	if l.TestPackages != nil && b.wheel != nil {
		l.Traffic = l.Plus(b.slot.Tested)
	}
	return &l
}

// deliver writes the build's files into the out folder. The wheel comes last, so one that is there has the rest.
func (b *build) deliver() error {
	if b.slot == nil {
		return nil
	}
	failed := b.Findings.Failed()
	dir, err := filepath.Abs(b.out())
	if err != nil {
		return err
	}
	stem := "py" + b.plan.Lock.Settings["python"]
	if b.wheel != nil {
		stem = strings.TrimSuffix(filepath.Base(b.wheel.Path), ".whl")
	} else if !b.plan.MakesWheel() {
		stem = "targets-" + stem
	}
	if failed {
		dir = filepath.Join(dir, "failed")
	}
	base := filepath.Join(dir, stem)
	log := b.Log
	b.Log = base + ".log"
	if err := store.Write(b.Log, 0o644, store.From(log)); err != nil {
		b.Log = log
		return err
	}
	if failed {
		if b.wheel != nil {
			// No installer takes this name, so the wheel cannot be published by mistake.
			b.Rejected = base + ".whl.rejected"
			err = store.Write(b.Rejected, 0o644, store.From(b.wheel.Path))
		}
		return errors.Join(err, store.WriteJSON(base+reportSuffix, b.Report))
	}
	b.slot.Complete = true
	locked := b.lockNow()
	locked.Pages = nil
	if err := errors.Join(b.slot.Save(), store.WriteJSON(base+lockSuffix, locked)); err != nil {
		return err
	}
	report := b.Report
	if b.wheel != nil {
		digest, err := store.FileDigest(b.wheel.Path)
		if err != nil {
			return err
		}
		report.Wheels = []Wheel{{base + ".whl", digest, base + reportSuffix, base + lockSuffix}}
	}
	if err = store.WriteJSON(base+reportSuffix, report); err == nil && b.wheel != nil {
		err = store.Write(base+".whl", 0o644, store.From(b.wheel.Path))
	}
	if err != nil {
		_ = os.Remove(base + reportSuffix)
		return err
	}
	b.Report = report
	return nil
}
