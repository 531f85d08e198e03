package driver

import (
	"transcheck/ir"
	"transcheck/ir/text"
)

func init() {
	register(&Language{
		Name:       "ir",
		Extensions: []string{".ir"},
		Read: func(source *ir.Source, _ LoadOptions) (*Unit, error) {
			program, err := text.Parse(source)
			return &Unit{Program: program}, err
		},
		Format: func(p *ir.Program) ([]byte, error) { return text.Format(p), nil },
	})
}
