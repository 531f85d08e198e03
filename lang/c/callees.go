package c

import (
	"maps"
	"os"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/link"
	"transcheck/lang"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/toolchain"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
)

// This file finds the other files of a project that define what a file's loops call, and links them in. A name that
// several files define is left alone, since the database does not say which of them go into one program.

// maxLinked limits the files that are read for their functions.
const maxLinked = 24

func addCallees(p *ir.Program, options lang.Options) error {
	paths, err := toolchain.Files(options.Database)
	if err != nil {
		return err
	}
	var definers map[string][]*ir.Source
	tried := map[*ir.Source]bool{}
	for grew := true; grew; {
		grew = false
		for _, name := range outsideCallees(p) {
			if definers == nil {
				definers = definersAmong(paths, p.Source.Name)
			}
			if sources := definers[name]; len(sources) == 1 && !tried[sources[0]] && len(tried) < maxLinked {
				tried[sources[0]] = true
				grew = linkFile(p, sources[0], options) || grew
			}
		}
	}
	return nil
}

// linkFile reports whether a file could be read. If not, calls of its functions stay unknown.
func linkFile(p *ir.Program, source *ir.Source, options lang.Options) bool {
	parsed, err := tree.Parse(source, options)
	if err != nil {
		return false
	}
	unit, err := lower.File(parsed, options.AssumeNoAlias)
	if err != nil {
		return false
	}
	link.Into(p, unit.Program)
	return true
}

// outsideCallees returns the names of the functions without a body that the file's own loops may come to call.
func outsideCallees(p *ir.Program) []string {
	names, seen := map[string]bool{}, map[*ir.Signature]bool{}
	var work []*ir.Node
	for _, f := range p.Funcs {
		if !f.Linked {
			for _, l := range loopnest.New(f).Loops {
				if l.Parent == nil {
					work = append(work, l.Nodes...)
				}
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if work[0].Kind != ir.Call || seen[work[0].Src.Callee] {
			continue
		}
		callee := work[0].Src.Callee
		seen[callee] = true
		if callee.Opaque == "" {
			work = append(work, p.Funcs[callee.Index].Nodes...)
		} else if link.IsOutside(callee) {
			names[callee.ShownName()] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// definersAmong returns, by name, the files other than one that seem to define a function which is not static.
func definersAmong(paths []string, own string) map[string][]*ir.Source {
	definers := map[string][]*ir.Source{}
	ownInfo, _ := os.Stat(own)
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		info, _ := os.Stat(path)
		source, err := ir.ReadSource(path)
		if err != nil || os.SameFile(info, ownInfo) {
			continue
		}
		for name := range definedIn(source.Text) {
			definers[name] = append(definers[name], source)
		}
	}
	return definers
}

// definedIn returns the names that a text has outside all brackets, before `(…) {`, and not after `static`.
func definedIn(text []byte) map[string]bool {
	names := map[string]bool{}
	var name, last string
	depth, isStatic := 0, false
	for _, token := range csyntax.Scan(text) {
		if token.Kind == csyntax.Comment || token.Kind == csyntax.Directive {
			continue
		}
		word := string(text[token.Start:token.End])
		switch {
		case depth == 0 && word == "(":
			name = last
		case depth == 0 && word == "{" && last == ")" && !isStatic:
			names[name] = true
		case depth == 0 && word == "static":
			isStatic = true
		case depth == 0 && word == ";", depth == 1 && word == "}":
			isStatic = false
		}
		switch word {
		case "(", "{":
			depth++
		case ")", "}":
			depth = max(depth-1, 0)
		}
		last = word
	}
	return names
}
