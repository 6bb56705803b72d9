package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/host"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/pyenv"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/slot"
	"github.com/tfwheel/tfwheel/internal/wheel"
)

// build is one wheel on its way.
type build struct {
	*Session
	// in has this build's own recipe, where the session has the whole matrix.
	in     *gathered
	report report.Report
	plan   *plan.Plan
	slot   *slot.Slot
	log    *buildLog
	// traffic is what the build's Python environments fetched.
	traffic lock.Traffic
	record  record
	// repairEnv holds auditwheel, where the recipe asks for a manylinux tag.
	repairEnv pyenv.Env
	wheel     *wheel.Info
	headStart *headStart
	// foundTags says that Bazel stopped for release assets whose tags are now known.
	foundTags bool
}

// Build builds each wheel of the recipe. One that fails does not stop the others.
func (s *Session) Build(ctx context.Context) []report.Report {
	if s.TimeLimit > 0 {
		over := finding.Errorf(finding.TimeLimit, "the build reached its time limit of %s", s.TimeLimit).WithFix("Run the same command again; it goes on from here.")
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, s.TimeLimit, over)
		defer cancel()
	}
	var reports []report.Report
	for _, j := range s.jobs() {
		if !errors.Is(ctx.Err(), context.Canceled) {
			reports = append(reports, s.build(ctx, j).report)
		}
	}
	return reports
}

// build builds one wheel, and starts over for as long as that finds tags for release assets.
func (s *Session) build(ctx context.Context, j job) *build {
	for {
		if b := s.attempt(ctx, j); !b.foundTags || ctx.Err() != nil {
			return b
		}
	}
}

func (s *Session) attempt(ctx context.Context, j job) *build {
	b := &build{Session: s, report: report.New(), log: &buildLog{}}
	if b.report.Python, b.report.Accelerator = j.python, j.recipe.Accelerator; len(s.jobs()) > 1 {
		s.observer.Say("building for " + j.String())
	}
	steps := []struct {
		name string
		run  func(context.Context) (report.Status, error)
	}{
		{"source", func(ctx context.Context) (_ report.Status, err error) {
			b.in, err = s.gatherFor(ctx, j)
			return report.Ran, err
		}},
		{"toolchains", b.toolchains}, {"edit", b.edit}, {"configure", b.configure}, {"bazel", b.bazel},
		{"package", b.pack}, {"inspect", b.inspect}, {"verify", b.verify},
	}
	var err error
	for _, each := range steps {
		step := report.Step{Name: each.name, Status: report.Skipped}
		if err == nil && !b.report.Unchanged {
			start := time.Now()
			b.log.line("== " + each.name)
			if err = context.Cause(ctx); err == nil {
				step.Status, err = each.run(ctx)
			}
			if err != nil {
				step.Status = report.Failed
			}
			step.Seconds = time.Since(start).Round(10 * time.Millisecond).Seconds()
			if err == nil || !errors.Is(ctx.Err(), context.Canceled) && !b.foundTags {
				s.observer.Step(step)
			}
		}
		b.report.Steps = append(b.report.Steps, step)
		if step.Name == "bazel" {
			b.keepCompileLog()
		}
	}
	b.headStart.discard()
	if b.plan != nil {
		later := b.report.Findings
		b.report.Findings = finding.List{}
		b.report.Findings.Add(slices.Concat(b.plan.Findings, later)...)
		b.report.Source, b.report.Python = &b.plan.Source, b.plan.Python
	}
	if err != nil && ctx.Err() != nil {
		// What a step says of being cut short is beside the point.
		err = context.Cause(ctx)
	} else if err != nil && b.slot != nil {
		// A program that finds no room may fail with any message, or none.
		b.report.Findings.Add(fullDisks(b.store.Path(), b.slot.Output)...)
	}
	startsOver := b.foundTags && ctx.Err() == nil
	if !errors.Is(ctx.Err(), context.Canceled) && !startsOver {
		b.report.Findings.Add(finding.From(err)...)
		if b.slot == nil {
			b.log.refusals(b.report.Findings)
		}
		if err := b.deliver(); err != nil {
			b.report.Findings.Add(finding.From(fmt.Errorf("writing to %s: %w", b.out(), err))...)
		}
	}
	b.log.close()
	if b.slot != nil {
		b.slot.Release()
	}
	return b
}

func fullDisks(dirs ...string) finding.List {
	for _, dir := range dirs {
		if disk := host.DiskOf(dir); disk.Type != "" && disk.FreeMB == 0 {
			return finding.From(fmt.Errorf("%s: %w", dir, syscall.ENOSPC))
		}
	}
	return nil
}

// errRefused stops a build whose findings say why.
var errRefused = finding.List{}

func ranIf(ran bool) report.Status {
	if ran {
		return report.Ran
	}
	return report.Cached
}
