//go:build !linux

package socket

import (
	"errors"
	"os"
	"time"
)

func ask(string, []byte, time.Duration) (*os.File, error) { return nil, errors.ErrUnsupported }
