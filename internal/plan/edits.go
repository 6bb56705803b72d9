package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfwheel/tfwheel/bazelrc"
	"github.com/tfwheel/tfwheel/internal/fetch"
	"github.com/tfwheel/tfwheel/internal/finding"
	"github.com/tfwheel/tfwheel/internal/lock"
	"github.com/tfwheel/tfwheel/internal/redact"
	"github.com/tfwheel/tfwheel/internal/source"
	"github.com/tfwheel/tfwheel/internal/store"
	"github.com/tfwheel/tfwheel/internal/version"
	"github.com/tfwheel/tfwheel/patches"
	"github.com/tfwheel/tfwheel/toolchains"
	"github.com/tfwheel/tfwheel/workspace"
)

const (
	// RCFile is the file in the tree that has our Bazel options.
	RCFile         = "tfwheel.bazelrc"
	downloaderFile = "tfwheel.downloader.cfg"
)

func (p *Plan) apply(edit patches.Edit, err error) {
	if p.Findings.Add(finding.From(err)...); err == nil {
		p.overlay.Apply(edit)
	}
}

func (p *Plan) edit() {
	p.overlay.Apply(p.in.Patched...)
	versions := p.toolVersions()
	treeFixes := p.fixTree(versions)
	repatches, dependencyFixes := p.patchDependencies(versions)
	cxxFlags, bazelFlags := p.announce(append(treeFixes, dependencyFixes...))
	// Only a CUDA build goes through the crosstool, so any other gets the flags as options.
	if len(cxxFlags) > 0 && p.in.Tree.Crosstool != "" {
		p.apply(patches.CompilerFlags(p.overlay, p.in.Tree.Crosstool, cxxFlags))
	}
	if p.in.Tree.Crosstool == "" || p.in.Recipe.CUDA == nil {
		for _, flag := range cxxFlags {
			bazelFlags = append(bazelFlags, "--cxxopt="+flag)
		}
	}
	// What follows depends on where the build runs, and so stays out of the lock.
	p.startLock()
	bazelFlags = append(bazelFlags, p.route(repatches)...)
	p.apply(patches.Write(p.overlay, RCFile, "our Bazel options", []byte(p.rc(bazelFlags))))
	for _, edit := range p.overlay.Edits() {
		// Only this file has text from the recipe. The others' diffs must stay as they are to apply.
		if edit.Path == RCFile {
			edit.After = []byte(redact.String(string(edit.After)))
		}
		p.Edits = append(p.Edits, Edit{edit.Path, edit.Reason, edit.Diff()})
	}
}

// Overridden returns the workspace's downloads with the overrides applied. One that is now a folder has no address.
func (in Inputs) Overridden() []workspace.Dependency {
	all := slices.Clone(in.Workspace.Dependencies)
	for _, o := range in.Overrides {
		for i, d := range all {
			if d.Name != o.Name {
				continue
			}
			all[i].SHA256, all[i].Commit = cmp.Or(o.SHA256, d.SHA256), cmp.Or(o.Commit, d.Commit)
			if o.StripPrefix != nil {
				all[i].StripPrefix = *o.StripPrefix
			}
			if o.URL != "" {
				all[i].URLs = []string{o.URL}
			} else if o.Path != "" {
				all[i].URLs = nil
			}
		}
	}
	return all
}

// route applies the overrides and tells Bazel of the mirrors, and returns the flags for that.
// The relay would serve from the mirrors anyway; this way Bazel's messages name them, and the plan can be run by hand.
func (p *Plan) route(repatches []workspace.Repatch) (flags []string) {
	p.Dependencies = slices.DeleteFunc(p.in.Overridden(), func(d workspace.Dependency) bool { return len(d.URLs) == 0 })
	var overrides []workspace.Override
	for _, o := range p.in.Overrides {
		// A patch is applied by the tree's declaration, which the flag would set aside.
		isPatched := slices.ContainsFunc(repatches, func(change workspace.Repatch) bool { return change.Name == o.Name })
		if o.Folder != "" && !isPatched {
			flags = append(flags, "--override_repository="+o.Name+"="+o.Folder)
		}
		if !o.Transitive {
			overrides = append(overrides, o.Override)
		}
	}
	var mirrors []workspace.Mirror
	var redirects []bazelrc.Redirect
	for _, m := range p.in.Recipe.Mirrors {
		d, err := p.in.Workspace.Find(m.Name)
		switch plain := (fetch.Mirrors{fetch.Mirror(m)}).Plain(); {
		case m.Name != "" && err != nil:
			p.Findings.Add(finding.From(err)...)
		case len(plain) == 0:
		case m.Name != "":
			mirrors, redirects = append(mirrors, workspace.Mirror(m)), append(redirects, bazelrc.Redirect{From: d.URLs[len(d.URLs)-1], To: m.URL})
		default:
			m.URL = plain.For("", m.Prefix)[0]
			mirrors, redirects = append(mirrors, workspace.Mirror(m)), append(redirects, bazelrc.Redirect{From: m.Prefix, To: m.URL})
		}
	}
	path := p.Slot.Tree + "/" + downloaderFile
	if settings := bazelrc.Spell(p.Bazel.Version, "--experimental_downloader_config="+path, "--downloader_config="+path); len(settings) > 0 && len(mirrors) > 0 {
		flags, mirrors = append(flags, settings...), nil
		p.apply(patches.Write(p.overlay, downloaderFile, "the mirrors, as Bazel's download settings", []byte(bazelrc.DownloaderConfig(redirects))))
	}
	pythonFlags, python := p.localPython()
	flags = append(flags, pythonFlags...)
	edits, err := p.in.Workspace.Apply(workspace.Changes{Overrides: overrides, Mirrors: mirrors, Patches: repatches, Python: python})
	p.Findings.Add(finding.From(err)...)
	p.overlay.Apply(edits...)
	return flags
}

func (p *Plan) startLock() {
	r, kit, snapshot := p.in.Recipe, p.in.Kit, p.in.Source
	l := &lock.Lock{
		Format: lock.Format, Edits: map[string]string{}, Overrides: map[string]string{}, BuildPackages: []string{}, TestPackages: []string{},
		Source: lock.Source{Commit: snapshot.Commit, Time: max(0, snapshot.Time.Unix()), Submodules: append([]source.Submodule{}, snapshot.Submodules...)},
		Tags:   p.in.Tags, Traffic: lock.Traffic{}.Plus(lock.Traffic{}),
	}
	if _, isLocal := fetch.LocalPath(r.Source.URL); !isLocal {
		l.Source.URL = p.Source.URL
	}
	for _, edit := range p.overlay.Edits() {
		l.Edits[edit.Path] = store.Digest(bytes.ReplaceAll(edit.After, []byte("\r\n"), []byte("\n")))
	}
	for _, o := range p.in.Overrides {
		l.Overrides[o.Name] = o.Pin
	}
	for _, t := range kit.Tools() {
		l.Toolchains = append(l.Toolchains, lock.Toolchain{Kind: t.Kind, Version: t.Version, Request: t.Request, Packages: toolchains.Packages(t)})
	}
	var capabilities []string
	for _, c := range kit.Capabilities {
		capabilities = append(capabilities, c.String()+map[bool]string{true: "+PTX"}[c.PTX])
	}
	l.Settings = map[string]string{
		"platform": p.in.Machine.OS + "/" + p.in.Machine.Arch, "python": version.Cut(kit.Python.Version, 2),
		"cuda": kit.CUDA.Version, "cudnn": kit.CuDNN.Version, "capabilities": strings.Join(capabilities, " "),
		"rocm": kit.ROCm.Version, "gfx": strings.Join(kit.GFX, " "),
		"accelerator": r.Accelerator, "cpu": r.Compiler.CPU, "cxx_flags": strings.Join(r.Compiler.CxxFlags, " "), "bazel_flags": strings.Join(r.Bazel.Flags, " "),
		"targets": strings.Join(p.Bazel.Targets, " "), "wheel": strings.TrimSpace(r.Wheel.Name + " " + r.Wheel.VersionSuffix + " " + r.Wheel.Manylinux),
	}
	if p.in.UsesLocalPython() {
		l.Settings["hermetic python"] = "local"
	}
	if !r.Compiler.SharesWork() {
		l.Settings["share_work"] = "false"
	}
	for _, change := range p.in.Repatches {
		l.Settings["dropped patches of "+change.Name] = strings.Join(change.Drop, " ")
	}
	for name, on := range r.Features {
		l.Settings["feature "+name] = fmt.Sprint(on)
	}
	for variable, answer := range r.Configure {
		l.Settings["answer "+variable] = string(answer)
	}
	maps.DeleteFunc(l.Settings, func(_, value string) bool { return value == "" })
	for name, value := range l.Settings {
		l.Settings[name] = redact.Value(name, value)
	}
	p.Lock = l
}
