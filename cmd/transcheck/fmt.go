package main

import (
	"cmp"
	"errors"
	"fmt"

	"transcheck"
)

type fmtCmd struct {
	Progs []string `arg:"" name:"prog" help:"The programs, or - for standard input."`
	To    string   `placeholder:"LANG" help:"Language to print: ${languages}. By default, the program's own."`
	outputFlags
	programFlags
}

func (*fmtCmd) Help() string {
	return `Prints a program as "apply" would, so that the diff of a later rewrite shows only what changed. Comments,
blank lines, labels, jumps and blocks are kept. Also checks the program's syntax and types.

Examples:

	transcheck fmt prog.ir
	transcheck fmt -w *.ir
	transcheck fmt --diff prog.ir
	transcheck fmt --to ir kernel.c`
}

func (c *fmtCmd) Run(s *session) error {
	if len(c.Progs) > 1 && !c.Write && (!c.Diff || c.Output != "") {
		return errors.New("several programs need -w or --diff, since together they are not one program")
	}
	var errs []error
	for _, path := range c.Progs {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		errs = append(errs, c.format(s, path))
	}
	return errors.Join(errs...)
}

func (c *fmtCmd) format(s *session, path string) error {
	if err := c.checkFor(path); err != nil {
		return err
	}
	file, err := c.load(s, path)
	if err != nil {
		return err
	}
	language, err := transcheck.LanguageNamed(cmp.Or(c.To, file.Language.Name))
	if err != nil {
		return err
	}
	if c.Write && (language != file.Language || !language.Lossless) {
		return fmt.Errorf("-w would replace %s with a translation; write that to another file with -o", path)
	}
	text, err := file.Convert(language)
	if err != nil {
		return err
	}
	return c.emit(s, file.Program().Source, text)
}
