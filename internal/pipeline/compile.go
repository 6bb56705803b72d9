package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/bazel"
	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/launcher"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/plan"
	"github.com/tfwheel/tfwheel/internal/proc"
	"github.com/tfwheel/tfwheel/internal/report"
	"github.com/tfwheel/tfwheel/internal/store"
)

// bazel builds the targets. When a compiler is killed for memory, it goes on with half the jobs.
func (b *build) bazel(ctx context.Context) (report.Status, error) {
	b.observer.Say("Bazel's output goes to " + b.report.Log)
	if b.plan.MakesWheel() {
		b.headStart = b.prepareChecks(ctx)
	}
	if b.plan.Layout.Launcher && b.Program != "" {
		folder, err := launcher.Install(b.slot.Output, b.Program)
		if err != nil {
			return report.Failed, err
		}
		defer b.reportSharedWork(folder)
	}
	for jobs := b.plan.Bazel.Jobs; ; jobs /= 2 {
		stats := &bazel.Stats{}
		_ = os.Remove(b.slot.In(plan.Profile))
		err := b.runBazel(ctx, b.plan.BuildCommand(jobs), stats.Read)
		stats.ReadProfile(b.slot.In(plan.Profile))
		if b.report.Bazel = stats; stats.HitRate > 0 {
			b.observer.Say(stats.Hits())
		}
		if err == nil && !b.plan.MakesWheel() {
			b.report.Outputs = filepath.Join(b.slot.Tree, "bazel-bin")
		}
		if err == nil {
			return ranIf(!stats.Idle()), b.holdToLock()
		}
		if jobs == 1 || ctx.Err() != nil || b.foundTags || !finding.From(err).Has(finding.OutOfMemory) {
			return report.Failed, err
		}
		healed := finding.Warnf(finding.OutOfMemory, "the build ran out of memory with %d jobs, and went on with %d", jobs, jobs/2).
			WithFix("Set [bazel] jobs = %d to start that way.", jobs/2)
		b.report.Findings.Add(healed)
		b.observer.Say(healed.Message)
	}
}

func (b *build) reportSharedWork(folder launcher.Folder) {
	outcomes := folder.Outcomes()
	if len(outcomes) == 0 {
		return
	}
	b.report.Compiles = &report.Compiles{
		Plain: outcomes[launcher.Plain], SharedHeaders: outcomes[launcher.Shared], Retried: outcomes[launcher.Retried],
		Reused: outcomes[launcher.Reused], Precompiled: outcomes[launcher.Precompiled],
	}
	if c := b.report.Compiles; c.SharedHeaders+c.Reused > 0 {
		b.observer.Say(fmt.Sprintf("compiles that shared work: %d used precompiled headers, and %d took an object that was made already", c.SharedHeaders, c.Reused))
	}
}

func (b *build) runBazel(ctx context.Context, args []string, each func(string)) error {
	// git has no proxy for its own protocol, which GitHub has given up anyway.
	err := os.WriteFile(filepath.Join(b.plan.Env["HOME"], ".gitconfig"), []byte("[url \"https://\"]\n\tinsteadOf = git://\n"), 0o644)
	if err := errors.Join(err, b.relay.WriteTrustStore(b.slot.In(plan.TrustStore)), b.linkTools(), b.slot.DropDamagedRepositories()); err != nil {
		return err
	}
	remoteFlags, closeRemotes, err := b.openRemotes()
	defer closeRemotes()
	if err != nil {
		return err
	}
	args = slices.Insert(args, slices.Index(args, "--"), remoteFlags...)
	mark := b.log.mark()
	b.log.line("$ " + strings.Join(args, " "))
	failed, errorLines := failedDownloads{}, &bazel.Errors{}
	cmd := proc.Cmd{Args: args, Dir: b.slot.Tree, Env: b.plan.BazelEnv().With(b.pipEnv(ctx, b.in.Kit.Python)), Line: func(line string) {
		b.log.line(line)
		failed.read(line)
		errorLines.Read(line)
		each(line)
	}}
	b.relay.Take()
	// A download is on record before Bazel has it, so that no kill can come between the two.
	b.relay.Note(func(fetched lock.Traffic) error {
		b.record.Bazel = b.record.Bazel.Plus(fetched)
		return b.saveRecord()
	})
	err = bazel.Run(ctx, cmd, b.plan.BazelRoot(), b.observer.Progress)
	b.relay.Note(nil)
	traffic, failures := b.relay.Take()
	if sealErr := b.slot.SealRepositories(); err == nil || ctx.Err() != nil {
		return cmp.Or(err, sealErr)
	}
	causes := b.log.explain(mark, finding.BuildFailed, err)
	if causes.Has(finding.ChecksumMismatch) {
		// Bazel knew a digest that we did not, so what we kept on trust must be fetched anew.
		for _, download := range traffic.Downloads {
			b.store.Forget(download.URL)
		}
	}
	// To Bazel every failed download is a 404 from the relay, which knows the true cause.
	if len(failed) > 0 || causes.Has(finding.DownloadFailed) || causes.Has(finding.BuildFailed) {
		if known := finding.From(errors.Join(stillMissing(failures, traffic, b.sources.Fetch.Mirrors)...)); len(known) > 0 {
			causes = append(known, slices.DeleteFunc(causes, func(f finding.Finding) bool { return f.ID == finding.DownloadFailed })...)
		}
	}
	var advice finding.List
	b.foundTags, advice = b.findTags(ctx, failed)
	return slices.Concat(advice, causes, errorLines.Further())
}

// linkTools lays out what the plan's actions find their tools by.
func (b *build) linkTools() error {
	actions, dir := b.plan.Actions(), filepath.Join(b.slot.Output, plan.LinksDir)
	if len(actions.Links) == 0 {
		return nil
	}
	err := errors.Join(os.RemoveAll(dir), store.WriteFile(filepath.Join(dir, plan.ShellScript), []byte(actions.Script), 0o644))
	for name, target := range actions.Links {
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
	return slices.DeleteFunc(worthTelling(failures), func(failure error) bool {
		return slices.ContainsFunc(got, func(address string) bool {
			_, address, _ = strings.Cut(address, "://")
			return strings.Contains(failure.Error(), "/"+address)
		})
	})
}

// bazelBin returns where the tree's bazel-bin link leads.
func (b *build) bazelBin() string {
	target, _ := os.Readlink(filepath.Join(b.slot.Tree, "bazel-bin"))
	return target
}
