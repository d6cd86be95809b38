extension Option {
  static let name: Option = Option(
    "name", value: .deviceName, help: "The name that others see (default: the host name)")
  static let interface: Option = Option(
    "interface", value: .interface, help: "Look and advertise only on this network interface; repeatable",
    repetition: .lists)
  static let radio: Option = Option("radio", help: "Also look, or be found, over Bluetooth LE")
  static let directWiFi: Option = Option(
    "direct-wifi", value: .choice(["auto", "always", "never"]),
    help: "With --radio: 'always' may leave this Wi-Fi network for a direct link; 'auto' asks")
  static let noHistory: Option = Option("no-history", help: "Keep no record for 'nearpeer history'")
  static let json: Option = Option("json", help: "Print events as JSON, one object a line")
  static let quiet: Option = Option("quiet", "q", help: "Print only results and errors", rivals: ["verbose"])
  static let verbose: Option = Option("verbose", "v", help: "Also name each file and each step")
  static let noConfig: Option = Option("no-config", help: "Ignore the config file", scope: .commandLine)
  package static let completions: Option = Option(
    "completions", value: .choice(["bash", "zsh", "fish"]),
    help: "Print a completion script for this shell", scope: .commandLine)
  package static let help: Option = Option(
    "help", "h", help: "Print examples, and the options that most people need", scope: .commandLine)
  package static let helpAll: Option = Option("help-all", help: "Print every option", scope: .commandLine)
  package static let version: Option = Option("version", "V", help: "Print the version", scope: .commandLine)

  /// The options that end every command's table.
  static let common: [Option] = [
    .name, .interface, .radio, .directWiFi, .json, .quiet, .verbose, .noConfig, .completions, .help, .helpAll,
    .version,
  ]
}
