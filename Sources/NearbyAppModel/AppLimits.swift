/// The bounds and waits of the window.
enum AppLimits {
  /// An offer can be accepted once it has stood in its place this long, so that no click meant for another lands on it.
  static let steadyTime: Duration = .milliseconds(600)
  /// The steps of a send that pass within this time of its start are not drawn: they would only flicker.
  static let startTime: Duration = .milliseconds(200)
  /// How often a send's bar moves. Without a GPU, each frame takes processor time from the transfer.
  static let progressPause: Duration = .seconds(1)
  /// How long a pairing is waited for. Meanwhile the receiver tells its name on every network.
  static let pairingTime: Duration = .seconds(300)
  /// How long the list may be empty before the doctor looks for the reason.
  static let emptyTime: Duration = .seconds(2)
  static let doctorTime: Duration = .milliseconds(1500)
  /// The rows of the history and of the trash at first, and how many Show More adds.
  static let firstRows: Int = 6
  static let moreRows: Int = 50
  /// How many of a send's troubles are spelt out. The rest are counted.
  static let troubles: Int = 3
  /// How many of the messages that a page has taken show below its code.
  static let messages: Int = 3
  /// The start of an address, which says where it leads, is shown with nothing cut from its middle.
  static let addressShown: Int = 60
}
