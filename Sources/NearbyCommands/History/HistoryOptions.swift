extension Option {
  static let noHistory: Option = Option("no-history", help: "Keep no record for 'nearpeer history'")
  static let since: Option = Option(
    "since", value: .text("TIME|DATE"), help: "With history: only from then on, as in 2h or 2025-01-31",
    isConfigurable: false)
  static let historyPeer: Option = Option(
    "peer", value: .peer, help: "With history: only this device", isConfigurable: false)
  static let clear: Option = Option(
    "clear", help: "With history: forget the entries, rather than list them", isConfigurable: false)
}
