/// The options that plug protocols into the service.
extension Option {
  static let sendingProtocol: Option = Option(
    "protocol", value: .choice(["auto", "nearby", "localsend", "quickshare"]),
    help: "Which receivers to look for (default: auto; Quick Share devices must then be picked)")
  static let localSend: Option = Option("localsend", help: "Also appear to, and receive from, LocalSend apps")
  static let localSendPIN: Option = Option(
    "localsend-pin", value: .text("PIN"), help: "With --localsend, make those apps enter this PIN first")
  static let quickShare: Option = Option(
    "quickshare", help: "Also appear to, and receive from, Quick Share on Android and Windows")
  static let qrCode: Option = Option(
    "qr", help: "Show a QR code, and send by Quick Share to the Android phone that scans it",
    rivals: ["to", "all", "list", "web", "share", "watch", "mirror", "check", "remove-source"],
    scope: .commandLine)
  static let webDownloads: Option = Option(
    "web", help: "Offer the files on a web page until stopped, and print its address and QR code",
    rivals: [
      "list", "into", "update", "check", "remove-source", "verify", "archive", "backup", "keep-newer",
      "checksum",
    ], scope: .commandLine)
  static let webUploads: Option = Option(
    "web", help: "Also take uploads from a web page, and print its address and QR code", scope: .section)
  static let webPort: Option = Option(
    "web-port", value: .port,
    help: "The web page's port (default: 24817 to receive, 24819 to share, 24820 to send)")
  static let noHTTPS: Option = Option(
    "no-https", help: "Use plain HTTP, which others on the network can read and alter")
  static let keepAddress: Option = Option(
    "keep-address", help: "Give the page the same address each run, for a bookmark")
  static let renewAddress: Option = Option(
    "renew-address", help: "Replace that address, so that the old one stops working", scope: .commandLine)
  static let oneDownload: Option = Option(
    "once", "1", help: "With --web, exit once everything has been downloaded", rivals: ["share"],
    scope: .commandLine)
}
