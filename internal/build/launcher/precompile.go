package launcher

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfwheel/tfwheel/internal/system/store"
)

// key names what the compiler makes of a preprocessed text.
func (c compilation) key(text []byte) string {
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q %q %t\n", c.Path, c.codeFlags, c.isCXX)
	digest.Write(text)
	return hex.EncodeToString(digest.Sum(nil))
}

// compileWithSharedHeaders returns Plain, having done nothing, where the source has no headers worth sharing.
func (c compilation) compileWithSharedHeaders(source *unit) (Outcome, error) {
	if !c.isCXX {
		return Plain, nil
	}
	widelyUsed, err := c.folder.widelyUsedHeaders(c.source)
	if err != nil {
		return Plain, err
	}
	includes := newGraph(source, c.command)
	headers := includes.chooseHeaders(widelyUsed)
	if len(headers) == 0 {
		return Plain, nil
	}
	shared := includes.closureOf(headers...)
	system, err := c.preprocessSystemHeaders(shared.systemHeaders)
	if err != nil {
		return Plain, err
	}
	rest, err := remainder(source, shared, system)
	if err != nil {
		return Plain, err
	}
	precompiled, err := c.precompile(join("shared-headers", slices.Concat(system.passages, shared.passages)), headers)
	if err != nil {
		return Plain, err
	}
	return Shared, c.compileAfter(precompiled, source.main.path, rest)
}

// preprocessSystemHeaders gives them in one order for all sources. A source's own text of them cannot be put into
// another order, since the C library's headers change with what came before.
func (c compilation) preprocessSystemHeaders(names []string) (*unit, error) {
	var list strings.Builder
	for _, name := range names {
		list.WriteString("#include <" + name + ">\n")
	}
	flags := slices.Concat(c.codeFlags, c.systemFlags)
	file := filepath.Join(c.folder.ofThisRun(), "system-"+store.Key(c.Path, flags, names))
	if text, err := os.ReadFile(file); err == nil {
		return parseUnit(text, command{})
	}
	source, err := c.inScratch("system.cc", []byte(list.String()))
	if err != nil {
		return nil, err
	}
	text, err := c.output(slices.Concat(flags, []string{"-w", "-E", "-dI", source})...)
	if err == nil {
		err = store.WriteFile(file, text, 0o644)
	}
	if err != nil {
		return nil, err
	}
	return parseUnit(text, command{})
}

// precompile returns the precompiled form of text, and makes it unless another compile has.
func (c compilation) precompile(text []byte, headers []*entry) (string, error) {
	key := c.key(text)
	precompiled, failure := filepath.Join(c.folder.ofHeaders(), key), filepath.Join(c.folder.ofThisRun(), "failed-"+key)
	unlock, err := store.Lock(context.Background(), filepath.Join(c.folder.ofThisRun(), key), nil)
	if err != nil {
		return "", err
	}
	defer unlock()
	if os.Chtimes(precompiled, time.Time{}, time.Now()) == nil {
		return precompiled, nil
	}
	if reason, err := os.ReadFile(failure); err == nil {
		return "", errors.New(string(reason))
	}
	source, err := c.inScratch("headers.ii", text)
	if err != nil {
		return "", err
	}
	how := []string{"-x", "c++-header", "-fpreprocessed", "-frandom-seed=" + key}
	if c.IsClang {
		// With its text inside it, the header needs no other file.
		how = []string{"-x", "c++-header", "-fpch-instantiate-templates", "-Xclang", "-fmodules-embed-all-files", "-Xclang", "-fno-pch-timestamp"}
	}
	made := filepath.Join(c.scratch, "headers.pch")
	if _, err := c.output(slices.Concat(c.codeFlags, how, []string{"-w", source, "-o", made})...); err != nil {
		return "", errors.Join(err, os.WriteFile(failure, []byte(err.Error()), 0o644))
	}
	var paths []string
	for _, header := range headers {
		paths = append(paths, header.path)
	}
	c.folder.record(Precompiled, strings.Join(paths, " "))
	defer c.folder.trimHeaders(MaxBytes)
	return precompiled, os.Rename(made, precompiled)
}

func (c compilation) compileAfter(precompiled, name string, rest []*passage) error {
	text := join(name, rest)
	flags := slices.Concat(c.codeFlags, c.warningFlags)
	if c.IsClang {
		// The key has made sure of all that clang would check.
		flags = append(flags, "-Xclang", "-include-pch", "-Xclang", precompiled, "-Xclang", "-fno-validate-pch")
	} else {
		text = fmt.Appendf(nil, "%s#pragma GCC pch_preprocess %q\n%s", marker(1, name, ""), precompiled, text)
	}
	if c.seed != "" {
		flags = append(flags, c.seed)
	}
	// The compiler names some symbols after its input.
	source, err := c.inScratch(filepath.Base(name), text)
	if err != nil {
		return err
	}
	var complaints bytes.Buffer
	cmd := exec.Command(c.Path, slices.Concat(flags, []string{"-x", "c++-cpp-output", "-c", source, "-o", c.object})...)
	cmd.Stderr = &complaints
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%w: %s", err, &complaints)
	}
	_, _ = os.Stderr.Write(complaints.Bytes())
	return nil
}
