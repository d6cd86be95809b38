package import NearbyFrontEnd
package import NearbySystem

/// What the model needs of whatever draws it.
@MainActor package protocol Toolkit: AnyObject {
  func draw(_ screen: Screen)
  /// Turns to a page, and shows the window again if it was closed.
  func show(_ page: Page.Name)
  /// Says something for a few seconds.
  func toast(_ text: String)
  /// Empty when the user gives up.
  func pick(_ kind: Action.Pick) async -> [BytePath]
  /// Nil when the clipboard holds nothing that can be sent.
  func paste() async -> Chosen?
  func copy(_ text: String)
  func quit()
}
