package plan

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/internal/text/finding"
	"github.com/tfwheel/tfwheel/internal/text/spell"
	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/workspace"
)

// patchPackage is the Bazel package that holds our patches of dependencies, one for each.
const patchPackage = "third_party/tfwheel"

// Patch is a unified diff under its file's name.
type Patch struct{ Name, Text string }

// Repatch is what a recipe changes of one dependency's patches.
type Repatch struct {
	Name string
	// Drop are file names or labels of the tree's patches.
	Drop []string
	Add  []Patch
}

// patchDependencies gives each dependency the recipe's patches and the known fixes, and checks that these and the tree's own fit.
// It returns the changes of the declarations, and the fixes.
func (p *planner) patchDependencies(versions map[string]string) (changes []workspace.Repatch, fixes []patches.Fix) {
	requests := map[string]Repatch{}
	for _, request := range p.in.Repatches {
		requests[request.Name] = request
		if _, err := p.Workspace.Find(request.Name); err != nil {
			p.Findings.Add(finding.Errorf(finding.PatchFailed, "another repository declares %s, so the tree's declaration cannot be given patches", request.Name).
				WithFix("Patch a copy of it, and give the [[override]] that folder as its path."))
		}
	}
	filesToFix, done := patches.DependencyFiles(versions), map[string]bool{}
	for _, d := range p.in.Overridden() {
		request, isRequested := requests[d.Name]
		isOverridden := slices.ContainsFunc(p.in.Overrides, func(o Override) bool { return o.Name == d.Name })
		hasWork := isRequested || len(filesToFix[d.Name]) > 0 || isOverridden && len(d.Patches) > 0
		if done[d.Name] || !hasWork {
			continue
		}
		done[d.Name] = true
		patcher := &dependencyPatcher{planner: p, dependency: d, isOverridden: isOverridden}
		if change, changed := patcher.run(request, filesToFix[d.Name], versions); changed {
			changes = append(changes, change)
		}
		fixes = append(fixes, patcher.fixes...)
	}
	return changes, fixes
}

type dependencyPatcher struct {
	*planner
	dependency   workspace.Dependency
	isOverridden bool
	fixes        []patches.Fix
}

func (p *dependencyPatcher) run(request Repatch, filesToFix []string, versions map[string]string) (change workspace.Repatch, changed bool) {
	d := p.dependency
	if len(d.URLs) == 0 {
		if len(request.Add) > 0 {
			p.Findings.Add(finding.Errorf(finding.PatchFailed, "%s is a folder in the place of a git repository, which takes no patches", d.Name).WithFix("Patch that folder."))
		}
		return change, false
	}
	kept, dropped := p.sortTreePatches(request.Drop)
	// Bazel reads more forms of patch than we do, and some of the trees' patches are empty. Those go unchecked.
	treeDiffs, _ := readDiffs(kept, d.Patching.Strip)
	ownDiffs, err := readDiffs(request.Add, 1)
	p.Findings.Add(finding.From(err)...)
	paths := slices.Clone(filesToFix)
	for _, diff := range slices.Concat(treeDiffs, ownDiffs) {
		paths = append(paths, diff.Paths()...)
	}
	var added string
	if len(paths) > 0 {
		files, err := p.in.ReadDependency(d, paths)
		if err != nil {
			p.unreadable(err, len(request.Add) > 0)
			return workspace.Repatch{Name: d.Name, Drop: dropped}, len(dropped) > 0 && !d.Patching.Single
		}
		if !d.Git {
			p.DependenciesRead = append(p.DependenciesRead, d)
		}
		added = p.ownPatch(p.applyTreePatches(files, treeDiffs), ownDiffs, versions)
	}
	change = workspace.Repatch{Name: d.Name, Drop: dropped}
	if added == "" {
		return change, len(dropped) > 0
	}
	if d.Patching.Single && len(kept) > 0 {
		added = strings.TrimSuffix(kept[0].Text, "\n") + "\n" + added
	}
	file := patchPackage + "/" + d.Name + ".patch"
	p.apply(patches.Write(p.overlay, patchPackage+"/BUILD", "the package of our patches", []byte("exports_files(glob([\"*.patch\"]))\n")))
	p.apply(patches.Write(p.overlay, file, "our patch of "+d.Name, []byte(added)))
	change.Add = "@" + p.Workspace.Name + "//" + patchPackage + ":" + path.Base(file)
	return change, true
}

// sortTreePatches returns the tree's patches that stay, as far as the tree has them, and the labels of those that the recipe drops.
func (p *dependencyPatcher) sortTreePatches(drop []string) (kept []Patch, dropped []string) {
	var names []string
	for _, patch := range p.dependency.Patches {
		name := patch.Label[strings.LastIndexAny(patch.Label, ":/")+1:]
		names = append(names, name, patch.Label)
		if slices.Contains(drop, name) || slices.Contains(drop, patch.Label) {
			dropped = append(dropped, patch.Label)
		} else if text, err := fs.ReadFile(p.overlay, patch.Path); err == nil {
			kept = append(kept, Patch{name, string(text)})
		}
	}
	for _, name := range drop {
		if !slices.Contains(names, name) {
			p.Findings.Add(finding.Errorf(finding.PatchFailed, "the tree applies no patch %s to %s", name, p.dependency.Name).
				WithFix("%s", spell.Hint(name, names, "Take it out of drop_patches. `tfwheel deps --json` lists the tree's patches.")))
		}
	}
	return kept, dropped
}

func readDiffs(all []Patch, strip int) (diffs []patches.Diff, err error) {
	for _, patch := range all {
		diff, failure := patches.ReadDiff(patch.Name, patch.Text, strip)
		if failure == nil {
			diffs = append(diffs, diff)
		}
		err = errors.Join(err, failure)
	}
	return diffs, err
}

func (p *dependencyPatcher) unreadable(cause error, isNeeded bool) {
	for _, f := range finding.From(cause) {
		f.Message = "the patches and known fixes of " + p.dependency.Name + " cannot be checked: " + f.Message
		if !isNeeded {
			f.Severity = finding.Warning
		}
		p.Findings.Add(f)
	}
}

// applyTreePatches returns the files as our patch will find them. The tree's patches are taken to fit what the tree pins.
func (p *dependencyPatcher) applyTreePatches(files fs.FS, diffs []patches.Diff) fs.FS {
	overlay := patches.NewOverlay(files)
	for _, diff := range diffs {
		edits, err := diff.Edits(overlay)
		overlay.Apply(edits...)
		misfit, failed := errors.AsType[*patches.Error](err)
		if !failed || !p.isOverridden {
			continue
		}
		f := finding.Errorf(finding.PatchFailed, "the tree's patch does not fit the override of %s: %v", p.dependency.Name, misfit).
			WithFix("If the override does not need it, give it drop_patches = [%q]. Your own version can then go in its patches.", misfit.Patch)
		if !p.Tree.NativePatcher {
			f.Severity, f.Message = finding.Warning, f.Message+"; the patch program may still place it"
		}
		p.Findings.Add(f)
	}
	return overlay
}

// ownPatch returns one diff of all that the recipe's patches and the known fixes change.
func (p *dependencyPatcher) ownPatch(files fs.FS, diffs []patches.Diff, versions map[string]string) string {
	d, overlay := p.dependency, patches.NewOverlay(files)
	for _, diff := range diffs {
		edits, err := diff.Edits(overlay)
		overlay.Apply(edits...)
		if err != nil {
			p.Findings.Add(finding.Errorf(finding.PatchFailed, "a patch of %s does not fit: %v", d.Name, err).
				WithFix("Make it again with `git diff` at the top of %s, after the tree's own patches.", d.Name))
		}
	}
	for _, fix := range patches.DependencyFixes(d.Name, overlay, versions) {
		if len(fix.Edits) > 0 && !p.lockAllows(patchPackage+"/"+d.Name+".patch") {
			continue
		}
		overlay.Apply(fix.Edits...)
		for i := range fix.Edits {
			fix.Edits[i].Path = "@" + d.Name + "//" + fix.Edits[i].Path
		}
		p.fixes = append(p.fixes, fix)
	}
	var text strings.Builder
	for _, edit := range overlay.Edits() {
		text.WriteString(edit.DiffAt(d.Patching.Strip))
	}
	return text.String()
}
