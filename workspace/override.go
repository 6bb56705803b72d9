package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// declaration is a dependency and the call that declares it.
type declaration struct {
	Dependency
	source *source
	call   *build.Rule
}

func (r rewriter) override(d declaration, o Override) error {
	reason := "the override of " + o.Name
	set := func(attribute, value string) { d.source.set(d.call, attribute, strconv.Quote(value), reason) }
	switch {
	case d.Git && (o.SHA256 != "" || o.StripPrefix != nil):
		return errors.New("it is a git repository, which takes a commit or a path")
	case !d.Git && (o.Commit != "" || o.Path != ""):
		return errors.New("it is an archive, which takes an address and a digest")
	case len(d.call.AttrKeys()) == 0:
		return errors.New("its call names no attribute")
	case o.Path != "":
		return d.makeLocal(o.Path, reason)
	}
	if o.Commit != "" {
		if moving := cmp.Or(d.call.AttrDefn("tag"), d.call.AttrDefn("branch")); moving != nil {
			d.source.replace(moving, "commit = "+strconv.Quote(o.Commit), reason)
		} else {
			set("commit", o.Commit)
		}
		if d.call.Attr("shallow_since") != nil {
			set("shallow_since", "")
		}
	}
	if o.SHA256 != "" && !d.keyedByDigest() {
		set(digestAttribute(d.attribute), o.SHA256)
	}
	if o.StripPrefix != nil && *o.StripPrefix != d.StripPrefix {
		set("strip_prefix", *o.StripPrefix)
	}
	switch {
	case o.URL != "":
		address, _ := r.mirrored(o.Name, o.URL)
		return d.setAddresses([]string{address}, cmp.Or(o.SHA256, d.SHA256), reason)
	case o.SHA256 != "" && d.keyedByDigest():
		return d.setAddresses(d.URLs, o.SHA256, reason)
	}
	return nil
}

// keyedByDigest tells filegroup_external's sha256_urls, a dictionary from digests to addresses.
func (d declaration) keyedByDigest() bool { return strings.HasPrefix(d.attribute, "sha256_urls") }

// setAddresses puts addresses in place of those that the call has.
func (d declaration) setAddresses(addresses []string, digest, reason string) error {
	if needsGoogleFirst(d.call) {
		addresses = slices.Concat([]string{withGoogleNames(addresses[0], d.URLs[0])}, addresses[min(1, len(addresses)-1):])
	}
	// A macro may hand its url on as urls, or the reverse.
	for _, attribute := range []string{d.attribute, "remote", "url", "urls"} {
		if d.call.Attr(attribute) == nil {
			continue
		}
		value := quoteList(addresses...)
		if d.keyedByDigest() {
			value = "{" + strconv.Quote(digest) + ": " + value + "}"
		} else if !strings.HasSuffix(attribute, "urls") {
			value = strconv.Quote(addresses[0])
		}
		d.source.set(d.call, attribute, value, reason)
		return nil
	}
	return errors.New("its call has no url, urls or remote")
}

// makeLocal turns a git rule into the rule for a folder.
func (d declaration) makeLocal(path, reason string) error {
	if d.call.Attr("patches") != nil || d.call.Attr("name") == nil {
		return errors.New("a folder would lose what the tree does to this git repository")
	}
	rule, kept := "local_repository", ""
	for _, attribute := range []string{"build_file", "build_file_content"} {
		if definition := d.call.AttrDefn(attribute); definition != nil {
			rule, kept = "new_local_repository", kept+", "+d.source.text(definition)
		}
	}
	if strings.HasSuffix(d.File, ".bzl") {
		rule = "native." + rule
	}
	d.source.replace(d.call.Call, rule+"("+d.source.text(d.call.AttrDefn("name"))+", path = "+strconv.Quote(path)+kept+")", reason)
	return nil
}
