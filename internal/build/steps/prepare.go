package steps

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/tfwheel/tfwheel/configure"
	"github.com/tfwheel/tfwheel/internal/build/bazel"
	"github.com/tfwheel/tfwheel/internal/build/engine"
	"github.com/tfwheel/tfwheel/internal/build/resolve"
	"github.com/tfwheel/tfwheel/internal/build/slot"
	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/system/store"
)

// Source gets the tree and the other inputs that the recipe names.
var Source = Step{Name: "source", Run: func(ctx context.Context, b *Build) (_ report.Status, err error) {
	b.Resolver, err = resolve.Gather(ctx, b.Session, b.Job)
	return report.Ran, err
}}

// Edit brings the slot's tree into line with the source and the edits.
var Edit = Step{Name: "edit", Run: edit, Actions: func(b *Build) []engine.Action {
	return []engine.Action{{Does: fmt.Sprintf("write the files that differ into %s, with %d edits", b.Spec.Slot.Tree, len(b.Spec.Edits))}}
}}

func edit(ctx context.Context, b *Build) (report.Status, error) {
	s := b.Spec
	changed, err := b.Slot.Sync(ctx, slot.Content{
		FS: s.Source.Snapshot.FS, Files: s.Source.Files, Edits: s.Edits,
		UnixLines: s.Tree.CRLF, Scripts: s.Tree.LostExecuteBits, Configuration: s.ConfigureKey(),
	})
	if err != nil {
		return report.Failed, err
	}
	b.sourceDigest = b.Slot.SourceDigest()
	return engine.RanIf(changed > 0), b.HoldToLock()
}

// Configure runs ./configure. The slot keeps its key, since writing any of the tree's files undoes it.
var Configure = Step{Name: "configure", Run: runConfigure, Actions: func(*Build) []engine.Action {
	return []engine.Action{{Does: "answer the tree's questions", Command: []string{"bash", "./configure"}, ByHand: true}}
}}

func runConfigure(ctx context.Context, b *Build) (report.Status, error) {
	s := b.Spec
	if b.Slot.Configured == s.ConfigureKey() {
		return report.Cached, nil
	}
	standIn := b.Slot.In("configure-bin", "bazel")
	if err := store.WriteFile(standIn, []byte(bazel.StandIn(s.Bazel.Version)), 0o755); err != nil {
		return report.Failed, err
	}
	err := configure.Run(ctx, configure.Options{
		Dir: b.Slot.Tree, Env: s.Env.Prepend("PATH", filepath.Dir(standIn)), Answers: s.Answers, Line: b.Log.Line,
	})
	if err != nil {
		return report.Failed, err
	}
	return report.Ran, b.Slot.NoteConfigured(s.ConfigureKey())
}
