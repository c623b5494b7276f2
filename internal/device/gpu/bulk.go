package gpu

import (
	"cmp"
	"errors"
	"fmt"
)

func (e *engine) HashBulk(messages []uint32, count int) (_ []uint32, err error) {
	switch {
	case e.spec.Bulk == nil:
		return nil, fmt.Errorf("%s has no bulk kernel: %w", e.spec.Name, errors.ErrUnsupported)
	case count < 0 || count > len(messages):
		return nil, fmt.Errorf("%d words cannot be %d messages", len(messages), count)
	}
	digests := make([]uint32, e.spec.Bulk.DigestWords(count))
	if count == 0 {
		return digests, nil
	}
	input, err := e.upload(messages)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, e.free(input)) }()
	output, err := e.upload(digests)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, e.free(output)) }()

	job := header{count: uint32(count)}.appendTo(nil)
	launch := Launch{Entry: "bulk", Blocks: blocksFor(e.kernel, uint32(count)), Job: job, Output: output, Inputs: [MaxInputs]Buffer{input}}
	if err := e.run(e.program, launch); err != nil {
		return nil, err
	}
	return digests, e.driver.Read(output, 0, digests)
}
