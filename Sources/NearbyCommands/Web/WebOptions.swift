extension Option {
  static let webDownloads: Option = Option(
    "web", help: "Offer the files on a web page until stopped, and print its address and QR code",
    rivals: ["to", "list", "into", "update", "check", "remove-source", "verify"], isConfigurable: false)
  static let webUploads: Option = Option(
    "web", help: "Also take uploads from a web page, and print its address and QR code")
  static let webPort: Option = Option(
    "web-port", value: .port, help: "The web page's port (default: 24817, or any free one if that is taken)")
}
