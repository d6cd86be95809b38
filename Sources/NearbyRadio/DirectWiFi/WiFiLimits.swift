/// Every bound of direct Wi-Fi. When a time is over, that way has failed and the next is tried.
enum WiFiLimits {
  /// For NetworkManager to describe the radios, or the user's permissions.
  static let survey: Duration = .seconds(30)
  /// For a user to say whether the network may be left.
  static let answer: Duration = .seconds(60)
  /// For a Wi-Fi Direct search, which takes up to 20 s when it works.
  static let search: Duration = .seconds(30)
  /// For a profile to come up. NetworkManager itself gives up on most after 25 s.
  static let activation: Duration = .seconds(45)
  /// From then until the link is on it, which includes the other end's activation.
  static let arrival: Duration = .seconds(60)
  /// For taking a profile down. After that, closing the bus connection does it.
  static let cleanUp: Duration = .seconds(5)
  /// How often NetworkManager is asked while one of these is awaited.
  static let poll: Duration = .milliseconds(250)
}
