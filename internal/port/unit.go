package port

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/ir"
)

// A unit is a .s file, sorted into functions and data.
type unit struct {
	prototypes map[string]*prototype
	functions  []*function
	sections   []*section
	places     map[string]dataLabel
	constants  map[string]*ir.Expr
	globals    map[string]bool
	weak       map[string]bool // the globals that another file may define too
	code       []line          // of all functions
	borrowed   []*prototype    // those that a name has taken from another of its address
}

type function struct {
	name string
	line int
	code []line
	// start is the index of its first line in the code of the whole file.
	start int
}

// A section of data becomes one array, so that an offset from one label may reach the next.
type section struct {
	name     string
	bytes    []byte
	align    int64
	writable bool
	used     bool
	problem  string // why its bytes are not known
}

// A dataLabel is where a label of data lies.
type dataLabel struct {
	section      *section
	offset, line int
}

// sectionEnd stands where a function goes on in another section, so that the next line does not follow the last.
const sectionEnd = ".section"

const maxData = 1 << 26

// GeneratedMark starts each file that [Porter.Assembly] makes.
const GeneratedMark = "/* Translated from x86-64 assembly by transcheck port. */\n"

// Assembly translates a .s file to a C file. prototypes is C that declares its functions and those that they call;
// includes stands for it in the result.
func (p *Porter) Assembly(ctx context.Context, src []byte, prototypes, includes string) (*Result, error) {
	u, result := &unit{prototypes: readPrototypes(prototypes)}, &Result{}
	line := 1
	if it, _ := attempt(0, func(*Item) { u.read(parseAssembly(string(src)), &line) }); it.Status != Translated {
		it.Line = line
		return &Result{Items: []Item{it}}, nil
	}
	u.joinFunctions()
	var code strings.Builder
	for _, f := range u.functions {
		it, err := attempt(f.line, func(it *Item) { code.WriteString(p.function(ctx, u, f, it)) })
		if err != nil {
			return nil, err
		}
		if it.Reason != "" {
			it.Reason = f.name + ": " + it.Reason
		}
		result.Items = append(result.Items, it)
	}
	for _, name := range slices.Sorted(maps.Keys(u.globals)) {
		if at, isData := u.places[name]; isData {
			reason := name + ": data that other files use is not covered"
			result.Items = append(result.Items, Item{Line: at.line, Status: NotCovered, Reason: reason})
		}
	}
	body := u.declarations() + u.data() + code.String()
	text := GeneratedMark + "#include <stddef.h>\n#include <stdint.h>\n" + includes + "\n" + prelude(body) + body
	result.Text = []byte(strings.TrimRight(text, "\n") + "\n")
	return result, nil
}

var (
	uncoveredDirectives = strings.Fields(".macro .rept .irp .include .intel_syntax .pushsection .previous .code32")
	exportDirectives    = strings.Fields(".globl .global .weak")
)

func (u *unit) isFunction(name string) bool { return u.globals[name] || u.prototypes[name] != nil }

func isAssignment(ln line) bool {
	return (ln.mnemonic == ".set" || ln.mnemonic == ".equ") && len(ln.operands) == 2
}

// read sorts the lines into functions and data. It keeps number at the present line, for a refusal to name.
func (u *unit) read(code []line, number *int) {
	u.places = map[string]dataLabel{}
	u.constants = map[string]*ir.Expr{}
	u.globals, u.weak = map[string]bool{}, map[string]bool{}
	for _, ln := range code {
		if !slices.Contains(exportDirectives, ln.mnemonic) {
			continue
		}
		for _, name := range ln.operands {
			u.globals[name] = true
			u.weak[name] = u.weak[name] || ln.mnemonic == ".weak"
		}
	}
	var data *section // nil in text
	textName := ".text"
	for _, ln := range withAliasesAsLabels(code) {
		last := len(u.functions) - 1
		*number = ln.number
		switch {
		case slices.Contains(exportDirectives, ln.mnemonic):
		case slices.Contains([]string{".text", ".data", ".bss", ".section"}, ln.mnemonic):
			name := append(ln.operands, ln.mnemonic)[0]
			data = u.section(name)
			if data == nil && name != textName {
				textName = name
				if last >= 0 {
					u.functions[last].code = append(u.functions[last].code, line{mnemonic: sectionEnd})
				}
			}
		case isAssignment(ln):
			if u.constants[ln.operands[0]] != nil {
				refuse("%s is set twice", ln.operands[0])
			}
			u.constants[ln.operands[0]] = literal(u.number(ln.operands[1], data))
		case slices.Contains(uncoveredDirectives, ln.mnemonic),
			strings.HasPrefix(ln.mnemonic, ".if"), strings.HasPrefix(ln.mnemonic, "#"):
			refuse("`%s` is not covered; expand macros and conditions first", ln.mnemonic)
		case data != nil && ln.label != "":
			u.places[ln.label] = dataLabel{data, len(data.bytes), ln.number}
		case data != nil:
			if it, _ := attempt(0, func(*Item) { u.store(data, ln) }); data.problem == "" {
				data.problem = it.Reason
			}
		case u.isFunction(ln.label):
			u.functions = append(u.functions, &function{name: ln.label, line: ln.number, code: []line{ln}})
		case last >= 0:
			u.functions[last].code = append(u.functions[last].code, decodeBytes(ln))
		case ln.label == "" && !isLayout(ln.mnemonic):
			refuse("`%s` lies in no function that is global or has a prototype", ln.mnemonic)
		}
	}
}

func (u *unit) section(name string) *section {
	if strings.HasPrefix(name, ".text") {
		return nil
	}
	if at := slices.IndexFunc(u.sections, func(s *section) bool { return s.name == name }); at >= 0 {
		return u.sections[at]
	}
	u.sections = append(u.sections, &section{name: name, align: 16, writable: !strings.HasPrefix(name, ".rodata")})
	return u.sections[len(u.sections)-1]
}

// number evaluates an expression of constants, or of the distances between labels of the section in.
func (u *unit) number(text string, in *section) int64 {
	at := func(base int64) int64 {
		return evaluate(text, func(name string) *ir.Expr {
			switch p := u.places[name]; {
			case u.constants[name] != nil:
				return u.constants[name]
			case in != nil && name == ".":
				return literal(base + int64(len(in.bytes)))
			case in == nil || p.section != in:
				refuse("`%s` is no constant", text)
			}
			return literal(base + int64(u.places[name].offset))
		}).Int()
	}
	if at(0) != at(1<<40+1) {
		refuse("`%s` is an address", text)
	}
	return at(0)
}

var dataWidths = map[string]int{".byte": 1, ".short": 2, ".word": 2, ".value": 2, ".long": 4, ".int": 4, ".quad": 8}

func (u *unit) store(s *section, ln line) {
	arg := func(i int) int64 {
		if i >= len(ln.operands) || ln.operands[i] == "" {
			return 0
		}
		return u.number(ln.operands[i], s)
	}
	pad := func(count int64) {
		if count < 0 || count > maxData-int64(len(s.bytes)) {
			refuse("it has more than %d bytes", maxData)
		}
		s.bytes = append(s.bytes, slices.Repeat([]byte{byte(arg(1))}, int(count))...)
	}
	switch name := ln.mnemonic; {
	case dataWidths[name] > 0:
		for i := range ln.operands {
			s.bytes = append(s.bytes, binary.LittleEndian.AppendUint64(nil, uint64(arg(i)))[:dataWidths[name]]...)
		}
	case name == ".ascii" || name == ".asciz" || name == ".string":
		for _, quoted := range ln.operands {
			s.bytes = append(s.bytes, stringValue([]token{{text: quoted}})...)
			if name != ".ascii" {
				s.bytes = append(s.bytes, 0)
			}
		}
	case name == ".zero" || name == ".skip" || name == ".space":
		pad(arg(0))
	case strings.HasSuffix(name, "align") && len(ln.operands) < 3:
		align := max(arg(0), 1)
		if name == ".p2align" {
			align = 1 << (arg(0) & 31)
		}
		s.align = max(s.align, align)
		pad(-int64(len(s.bytes)) & (align - 1))
	case !isLayout(name) || strings.HasSuffix(name, "align"):
		refuse("`%s` is not covered", name)
	}
}

// symbol returns the value of a name in code. u is nil for inline assembly, which knows none.
func (u *unit) symbol(l *lifter, name string) *ir.Expr {
	if u != nil && u.constants[name] != nil {
		return u.constants[name]
	}
	if u == nil || u.places[name].section == nil {
		refuse("the symbol `%s` is not data of this file", name)
	}
	at := u.places[name]
	at.section.used = true
	if at.section.problem != "" {
		refuse("the data of %s is not known: %s", at.section.name, at.section.problem)
	}
	array := fmt.Sprint("data", slices.Index(u.sections, at.section))
	return plus(l.constant(array, word, "(x86_u64)x86_"+array), literal(int64(at.offset)))
}

// data returns the arrays of the sections that the code uses.
func (u *unit) data() string {
	var b strings.Builder
	for i, s := range u.sections {
		if !s.used || s.problem != "" {
			continue
		}
		kind := map[bool]string{false: "const "}[s.writable]
		fmt.Fprintf(&b, "static %sx86_u8 x86_data%d[%d] __attribute__((aligned(%d), unused)) = {\n",
			kind, i, len(s.bytes)+1, s.align)
		for row := range slices.Chunk([]byte(strings.TrimRight(string(s.bytes), "\x00")), 16) {
			b.WriteString("    " + strings.ReplaceAll(fmt.Sprintf("% #x,\n", row), " ", ", "))
		}
		b.WriteString("    0\n};\n\n")
	}
	return b.String()
}
