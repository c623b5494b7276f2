// Package e2e tests the real lode binary, from outside. Tests that are slow or
// need other people's programs have the build tag "interop".
package e2e
