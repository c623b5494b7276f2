package status

// These are a node's problems. A node can also have a pool's problems.
const (
	NodeLoginRefused    Code = "node_login_refused"
	NodeNotReady        Code = "node_not_ready"
	NodeAddressRefused  Code = "node_address_refused"
	NodeTemplateRefused Code = "node_template_refused"
	NodeBlockUnsent     Code = "node_block_unsent"
	NodeBlockRefused    Code = "node_block_refused"
	NodeFolderFailed    Code = "node_folder_failed"
)

var nodeCodes = []Code{
	NodeLoginRefused, NodeNotReady, NodeAddressRefused, NodeTemplateRefused,
	NodeBlockUnsent, NodeBlockRefused, NodeFolderFailed,
}
