package resolve

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfwheel/tfwheel/internal/build/plan"
	"github.com/tfwheel/tfwheel/internal/build/spec"
	"github.com/tfwheel/tfwheel/internal/format/recipe"
	"github.com/tfwheel/tfwheel/internal/format/report"
	"github.com/tfwheel/tfwheel/internal/network/source"
	"github.com/tfwheel/tfwheel/internal/tensorflow/tree"
	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/redact"
	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/workspace"
)

// readSource opens the source, applies the recipe's patches, and reads the tree's facts and declarations.
func (r *Resolver) readSource(ctx context.Context) error {
	snapshot, err := r.session.Source(ctx, r.refToOpen())
	if err != nil {
		return err
	}
	overlay := patches.NewOverlay(snapshot.FS)
	for _, patch := range r.readPatches(r.Recipe.Patches) {
		edits, err := patches.Unified(overlay, patch.Name, patch.Text)
		r.Findings.Add(finding.From(err)...)
		overlay.Apply(edits...)
	}
	r.patchedTree = overlay
	r.Patched = overlay.Edits()
	r.Tree, err = tree.Read(overlay)
	if err == nil {
		r.Workspace, err = workspace.Read(overlay)
	}
	if err != nil {
		// Without some of its files, a tree may not look like TensorFlow.
		if incomplete := snapshot.Incomplete(); incomplete.Failed() {
			return incomplete
		}
		return err
	}
	from := r.Recipe.Source
	r.Source.Snapshot = snapshot
	r.Source.Source = report.Source{URL: redact.URL(from.URL), Ref: string(from.Ref), Commit: snapshot.Commit, Version: r.Tree.Version}
	return nil
}

// refToOpen is the lock's commit where the recipe asks for what the lock was written from.
// Any other source is opened as the recipe says, and then compared with the lock.
func (r *Resolver) refToOpen() string {
	ref := string(r.Recipe.Source.Ref)
	if r.Locked == nil || r.Locked.Source.Commit == "" {
		return ref
	}
	isLockedRef := ref != "" && ref == r.Locked.Ref()
	isLockedAddress := ref == "" && r.Locked.Source.URL != ""
	if isLockedRef || isLockedAddress {
		return r.Locked.Source.Commit
	}
	return ref
}

func (r *Resolver) readPatches(paths []string) (read []plan.Patch) {
	for _, path := range paths {
		text, err := recipe.ReadText(path, recipe.MaxPatchBytes)
		if err != nil {
			r.Findings.Add(finding.Errorf(finding.PatchFailed, "cannot read a patch: %v", err).WithFix("Name the patch file, by a path that is relative to the recipe's folder."))
			continue
		}
		read = append(read, plan.Patch{Name: filepath.Base(path), Text: text})
	}
	return read
}

// listSource lists the source's files, and says where they are not those of its commit.
func (r *Resolver) listSource(ctx context.Context) (err error) {
	snapshot := r.Source.Snapshot
	if r.Source.Files, err = snapshot.Files(r.ownFiles()...); err != nil {
		return err
	}
	r.Findings.Add(snapshot.Incomplete()...)
	if r.job.ForBundle {
		if err := r.leaveOutPrivateFiles(ctx); err != nil {
			return err
		}
	}
	r.Source.Uncommitted, err = snapshot.Uncommitted(ctx, r.Source.Files)
	if err != nil {
		r.Findings.Add(finding.Warnf(finding.SourceModified, "git cannot tell whether the checkout differs from its commit: %v", err).
			WithFix("To build the commit alone, give --ref HEAD."))
	} else if len(r.Source.Uncommitted) > 0 {
		r.Findings.Add(finding.Warnf(finding.SourceModified, "the build has changes that the commit %.12s does not: %s", snapshot.Commit, source.Abridged(r.Source.Uncommitted)).
			WithFix("Nothing to do, if they are meant. To build the commit alone, give --ref HEAD."))
	}
	return context.Cause(ctx)
}

// ownFiles are those that we write, which may lie inside the source.
func (r *Resolver) ownFiles() []string {
	out := r.session.OutDir()
	own := slices.Concat([]string{out, filepath.Join(out, report.FailedDir), r.Store.Path(), r.outputRoot()}, r.session.OwnFiles)
	if isSameFile(out, r.Source.Snapshot.Dir) {
		own = append(own, report.FilesIn(out)...)
	}
	return own
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// leaveOutPrivateFiles takes out of a folder's files those that may hold secrets: the recipe, the netrc, and what git ignores.
func (r *Resolver) leaveOutPrivateFiles(ctx context.Context) error {
	snapshot := r.Source.Snapshot
	if snapshot.Dir == "" {
		return nil
	}
	ignored, err := snapshot.Ignored(ctx)
	if err != nil {
		return fmt.Errorf("asking git which files it ignores: %w", err)
	}
	isIgnored := map[string]bool{}
	for _, path := range ignored {
		isIgnored[path] = true
	}
	for _, path := range slices.Concat(r.job.Keep, plan.OwnRCFiles(snapshot.FS)) {
		delete(isIgnored, path)
	}
	withoutSettings, err := snapshot.Files(append(r.ownFiles(), r.Recipe.File, r.Recipe.Network.Netrc, recipe.SitePath())...)
	if err != nil {
		return err
	}
	var kept []source.File
	for _, file := range withoutSettings {
		if isIgnored[file.Path] {
			r.Source.LeftOut = append(r.Source.LeftOut, file.Path)
		} else {
			kept = append(kept, file)
		}
	}
	whole := r.Source
	r.Source.Files = kept
	if r.Locked != nil {
		r.Locked = spec.Narrow(r.Locked, whole.Files, kept)
	}
	return nil
}
