package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/build/bazel"
	"github.com/tfwheel/tfwheel/internal/build/engine"
	"github.com/tfwheel/tfwheel/internal/build/launcher"
	"github.com/tfwheel/tfwheel/internal/build/resolve"
	"github.com/tfwheel/tfwheel/internal/build/session"
	"github.com/tfwheel/tfwheel/internal/build/spec"
	"github.com/tfwheel/tfwheel/internal/format/lock"
	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/network/fetch"
	"github.com/tfwheel/tfwheel/internal/system/proc"
	"github.com/tfwheel/tfwheel/internal/system/store"
	"github.com/tfwheel/tfwheel/internal/text/finding"
)

// Bazel builds the product's targets. When a compiler is killed for memory, it goes on with half the jobs.
var Bazel = Step{Name: "bazel", Run: compile, Actions: func(b *Build) []engine.Action {
	return []engine.Action{{Does: "build the targets", Command: b.Spec.Bazel.BuildCommand(b.Spec.Bazel.Jobs), ByHand: true}}
}}

func compile(ctx context.Context, b *Build) (report.Status, error) {
	say := b.Session.Observer.Say
	say("Bazel's output goes to " + b.Report.Log)
	if b.Spec.Layout.Launcher && b.Session.Program != "" {
		folder, err := launcher.Install(b.Slot.Output, b.Session.Program)
		if err != nil {
			return report.Failed, err
		}
		defer b.reportSharedWork(folder)
	}
	for jobs := b.Spec.Bazel.Jobs; ; jobs /= 2 {
		stats, err := b.buildTargets(ctx, jobs)
		b.Report.Bazel = stats
		if stats.HitRate > 0 {
			say(stats.Hits())
		}
		if err == nil {
			if !stats.Idle() {
				b.NoteCompiled(b.Spec.Product.IsWheel)
			}
			return engine.RanIf(!stats.Idle()), b.HoldToLock()
		}
		if jobs == 1 || ctx.Err() != nil || b.StartsOver || !finding.From(err).Has(finding.OutOfMemory) {
			return report.Failed, err
		}
		halved := finding.Warnf(finding.OutOfMemory, "the build ran out of memory with %d jobs, and went on with %d", jobs, jobs/2).
			WithFix("Set [bazel] jobs = %d to start that way.", jobs/2)
		b.Report.Findings.Add(halved)
		say(halved.Message)
	}
}

// buildTargets calls Bazel once, and takes from it which outputs are this build's.
func (b *Build) buildTargets(ctx context.Context, jobs int) (*bazel.Stats, error) {
	profile := b.Slot.In(spec.Profile)
	_ = os.Remove(profile)
	// The events repeat the flags, secrets included.
	defer os.Remove(b.Slot.In(spec.Events))
	stats := &bazel.Stats{}
	err := b.RunBazel(ctx, b.Spec.Bazel.BuildCommand(jobs), stats.Read)
	stats.ReadProfile(profile)
	if err != nil {
		return stats, err
	}
	events, err := os.Open(b.Spec.Bazel.EventsFile)
	if errors.Is(err, fs.ErrNotExist) {
		b.Outputs = bazel.OutputsByLabel(b.Spec.Bazel.Targets, b.Slot.Tree)
		return stats, nil
	}
	if err != nil {
		return stats, err
	}
	defer events.Close()
	b.Outputs, err = bazel.ReadOutputs(events, b.Slot.Tree)
	return stats, err
}

func (b *Build) reportSharedWork(folder launcher.Folder) {
	outcomes := folder.Outcomes()
	if len(outcomes) == 0 {
		return
	}
	b.Report.Compiles = &report.Compiles{
		Plain: outcomes[launcher.Plain], SharedHeaders: outcomes[launcher.Shared], Retried: outcomes[launcher.Retried],
		Reused: outcomes[launcher.Reused], Precompiled: outcomes[launcher.Precompiled],
	}
	if c := b.Report.Compiles; c.SharedHeaders+c.Reused > 0 {
		b.Session.Observer.Say(fmt.Sprintf("compiles that shared work: %d used precompiled headers, and %d took an object that was made already", c.SharedHeaders, c.Reused))
	}
}

// RunBazel runs a command of the Spec's Bazel with its downloads on record, and hands each line of output to a function.
func (b *Build) RunBazel(ctx context.Context, args []string, each func(string)) error {
	// git has no proxy for its own protocol, which GitHub has given up anyway.
	err := os.WriteFile(filepath.Join(b.Spec.Env["HOME"], ".gitconfig"), []byte("[url \"https://\"]\n\tinsteadOf = git://\n"), 0o644)
	if err := errors.Join(err, b.Session.Relay.WriteTrustStore(b.Slot.In(spec.TrustStore)), b.linkTools(), b.Slot.DropDamagedRepositories()); err != nil {
		return err
	}
	remoteFlags, closeRemotes, err := b.openRemotes()
	defer closeRemotes()
	if err != nil {
		return err
	}
	args = slices.Insert(args, slices.Index(args, "--"), remoteFlags...)
	mark := b.Log.Mark()
	failed, errorLines := resolve.FailedDownloads{}, &bazel.Errors{}
	cmd := proc.Cmd{Args: args, Dir: b.Slot.Tree, Env: b.Spec.Bazel.Env.With(b.Session.PipEnv(ctx, b.Spec.Toolchain.Python)), Line: func(line string) {
		b.Log.Line(line)
		failed.Read(line)
		errorLines.Read(line)
		each(line)
	}}
	b.Session.Relay.Take()
	// A download is on record before Bazel has it, so that no kill can come between the two.
	b.Session.Relay.Note(func(fetched lock.Traffic) error {
		b.Fetched.Bazel = b.Fetched.Bazel.Plus(fetched)
		return b.SaveRecord()
	})
	err = b.Bazel(ctx, cmd, b.Spec.Bazel.Root)
	b.Session.Relay.Note(nil)
	traffic, failures := b.Session.Relay.Take()
	sealErr := b.Slot.SealRepositories()
	if err == nil || ctx.Err() != nil {
		return cmp.Or(err, sealErr)
	}
	causes := b.Log.Explain(mark, finding.BuildFailed, err)
	if causes.Has(finding.ChecksumMismatch) {
		// Bazel knew a digest that we did not, so what we kept on trust must be fetched anew.
		for _, download := range traffic.Downloads {
			b.Session.Store.Forget(download.URL)
		}
	}
	// To Bazel every failed download is a 404 from the relay, which knows the true cause.
	if len(failed) > 0 || causes.Has(finding.DownloadFailed) || causes.Has(finding.BuildFailed) {
		if known := finding.From(errors.Join(stillMissing(failures, traffic, b.Session.Sources.Fetch.Mirrors)...)); len(known) > 0 {
			causes = append(known, slices.DeleteFunc(causes, func(f finding.Finding) bool { return f.ID == finding.DownloadFailed })...)
		}
	}
	var advice finding.List
	b.StartsOver, advice = b.Resolver.FindTags(ctx, failed)
	return slices.Concat(advice, causes, errorLines.Further())
}

// linkTools lays out what the plan's actions find their tools by.
func (b *Build) linkTools() error {
	settings, dir := b.Spec.Bazel, filepath.Join(b.Slot.Output, spec.LinksDir)
	if len(settings.Links) == 0 {
		return nil
	}
	err := errors.Join(os.RemoveAll(dir), store.WriteFile(filepath.Join(dir, spec.ShellScript), []byte(settings.Script), 0o644))
	for name, target := range settings.Links {
		err = errors.Join(err, os.Symlink(target, filepath.Join(dir, name)))
	}
	return err
}

// stillMissing leaves out the failures of addresses for which another one gave the same file.
func stillMissing(failures []error, traffic lock.Traffic, mirrors fetch.Mirrors) []error {
	var got []string
	for _, d := range traffic.Downloads {
		// A tree may name a mirror's address itself, and the record has the address that the mirror stands for.
		got = slices.Concat(got, []string{d.URL}, mirrors.Plain().For("", d.URL))
	}
	return slices.DeleteFunc(session.WorthTelling(failures), func(failure error) bool {
		return slices.ContainsFunc(got, func(address string) bool {
			_, address, _ = strings.Cut(address, "://")
			return strings.Contains(failure.Error(), "/"+address)
		})
	})
}
