package fileindex

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hudiflight/table"
)

func TestKeysOf(t *testing.T) {
	assert.Equal(t, []string{"a:1,b:x"}, keysOf(&table.Config{KeyFields: []string{"a", "b"}}, []string{"1", "x"}))
	assert.Equal(t, []string{"1", "a:1"}, keysOf(&table.Config{KeyFields: []string{"a"}}, []string{"1"}))
}
