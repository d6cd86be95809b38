import CAdwaita
import Nearby
import NearbyAppModel
import NearbyFrontEnd
import NearbySystem

typealias Performer = @MainActor (Action) -> Void

/// The one window: three pages, a bar for what waits, toasts and dialogs.
@MainActor final class MainWindow: Toolkit {
  private static let icons: [Page.Name: String] = [
    .send: "document-send-symbolic", .receive: "folder-download-symbolic",
    .past: "document-open-recent-symbolic",
  ]
  private static let style: String = """
    .page { margin: 18px 12px; }
    .content { margin: 10px 12px; min-height: 32px; }
    .detail { font-size: 0.9em; }
    .grave { font-weight: bold; }
    .code { margin: 4px 0 2px; }
    .emblem { min-width: 34px; min-height: 34px; border-radius: 17px;
      color: @accent_color; background: alpha(@accent_bg_color, 0.15); }
    .answers > button { padding-left: 6px; padding-right: 6px; }
    .reminder { margin: 6px 12px 12px; }
    row:drop(active) { background: alpha(@accent_bg_color, 0.2); box-shadow: inset 0 0 0 2px @accent_bg_color; }
    """

  private(set) lazy var model: AppModel = AppModel(drawnBy: self)

  private let application: UnsafeMutablePointer<GApplication>
  private let window: Widget
  private let stack: Widget = adw_view_stack_new()
  private let toasts: Widget = adw_toast_overlay_new()
  private lazy var reminder: GroupView = GroupView(title: nil, perform: model.perform)
  private var pages: [Page.Name: PageView] = [:]
  private var dialog: DialogView?
  private var screen: Screen?

  init(of application: UnsafeMutablePointer<GApplication>) {
    (self.application, window) = (application, adw_application_window_new(application.cast()))
    let css = gtk_css_provider_new()
    gtk_css_provider_load_from_data(css, Self.style, -1)
    gtk_style_context_add_provider_for_display(
      gtk_widget_get_display(window), css?.opaque, guint(GTK_STYLE_PROVIDER_PRIORITY_APPLICATION))
    gtk_window_set_title(window.cast(), "Nearby")
    gtk_window_set_icon_name(window.cast(), Program.id)
    gtk_window_set_default_size(window.cast(), 520, 640)
    gtk_widget_set_size_request(window, 360, 294)
    // It lives on, unseen, until its sends have ended.
    gtk_window_set_hide_on_close(window.cast(), 1)

    for name in Page.Name.allCases {
      let view = PageView(perform: model.perform)
      pages[name] = view
      adw_view_stack_add_titled_with_icon(
        stack.opaque, view.widget, name.rawValue, name.rawValue, Self.icons[name])
    }
    adw_toast_overlay_set_child(toasts.opaque, stack)
    let (header, footer) = makeBars()
    reminder.widget.styled(["reminder"]).show(if: false)
    adw_application_window_set_content(
      window.cast(), Widget.box(GTK_ORIENTATION_VERTICAL, [header, toasts, reminder.widget, footer]))
    addShortcuts()
    toasts.acceptDrops { [model] in model.perform(.drop($0, on: nil)) }
    connect(stack, "notify::visible-child-name", noteShown)
    connect(window, "show", noteShown)
    connect(window, "hide", model.closed)
  }

  func draw(_ screen: Screen) {
    self.screen = screen
    for page in screen.pages {
      guard let view = pages[page.name] else { continue }
      view.draw(page.name == current ? page : nil)
      adw_view_stack_page_set_needs_attention(
        adw_view_stack_get_page(stack.opaque, view.widget), page.needsAttention.c)
    }
    let waiting = current == .receive ? [] : [screen.reminder].compactMap { $0 }
    reminder.draw(waiting)
    reminder.widget.show(if: !waiting.isEmpty)
    guard screen.dialog?.id != dialog?.id else { return }
    dialog?.withdraw()
    dialog = screen.dialog.map { DialogView($0, over: window, perform: model.perform) }
  }

  func show(_ page: Page.Name) {
    adw_view_stack_set_visible_child_name(stack.opaque, page.rawValue)
    if page == .receive { pages[page]?.scrollToTop() }
    gtk_window_present(window.cast())
    pages[page]?.focusFirstRow()
  }

  func toast(_ text: String) {
    // Its title is markup.
    let escaped = g_markup_escape_text(text, -1)
    adw_toast_overlay_add_toast(toasts.opaque, adw_toast_new(escaped))
    g_free(escaped)
  }

  func pick(_ kind: Action.Pick) async -> [BytePath] {
    switch kind {
    case .files: await window.choose("Files to Send", by: GTK_FILE_CHOOSER_ACTION_OPEN, several: true)
    case .folders:
      await window.choose("Folders to Send", by: GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, several: true)
    case .destination:
      await window.choose("Save In", by: GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER, several: false)
    }
  }

  func paste() async -> Chosen? { await window.readClipboard() }
  func copy(_ text: String) { gdk_clipboard_set_text(gtk_widget_get_clipboard(window), text) }
  func quit() { g_application_quit(application) }

  private var current: Page.Name {
    adw_view_stack_get_visible_child_name(stack.opaque).flatMap { Page.Name(rawValue: String(cString: $0)) }
      ?? .send
  }

  private func noteShown() {
    let movesFocus = stack.holdsFocus
    if let screen { draw(screen) }
    if movesFocus { pages[current]?.focusFirstRow() }
    model.shown(current)
  }

  /// The pages' names stand in the header, or at the bottom where that is too narrow.
  private func makeBars() -> (header: Widget, footer: Widget) {
    let (header, title, footer): (Widget, Widget, Widget) = (
      adw_header_bar_new(), adw_view_switcher_title_new(), adw_view_switcher_bar_new()
    )
    adw_view_switcher_title_set_stack(title.opaque, stack.opaque)
    adw_view_switcher_title_set_title(title.opaque, "Nearby")
    adw_view_switcher_bar_set_stack(footer.opaque, stack.opaque)
    g_object_bind_property(title, "title-visible", footer, "reveal", G_BINDING_SYNC_CREATE)
    adw_header_bar_set_title_widget(header.opaque, title)

    let (menu, button): (OpaquePointer?, Widget) = (g_menu_new(), gtk_menu_button_new())
    let items = [
      ("Choose _Files…", "files"), ("Choose F_olders…", "folders"), ("_Paste", "paste"),
      ("_About Nearby", "about"),
    ]
    for (label, action) in items { g_menu_append(menu, label, "win." + action) }
    gtk_menu_button_set_menu_model(button.opaque, UnsafeMutablePointer(menu))
    gtk_menu_button_set_icon_name(button.opaque, "open-menu-symbolic")
    gtk_menu_button_set_primary(button.opaque, 1)
    gtk_widget_set_tooltip_text(button, "Main Menu")
    button.speak("Main Menu")
    adw_header_bar_pack_end(header.opaque, button)
    return (header, footer)
  }

  private func addShortcuts() {
    let shortcuts: [(name: String, keys: String, action: Action)] =
      [
        ("files", "<Control>o", .pick(.files)), ("folders", "<Control><Shift>o", .pick(.folders)),
        ("paste", "<Control>v", .paste),
      ] + Page.Name.allCases.enumerated().map { ("page\($0)", "<Alt>\($0 + 1)", .show($1)) }
    for (name, keys, action) in shortcuts { addAction(name, keys: [keys]) { self.model.perform(action) } }
    addAction("close", keys: ["<Control>w", "<Control>q"]) { gtk_window_close(self.window.cast()) }
    addAction("about", keys: [], showAbout)
  }

  private func addAction(_ name: String, keys: [String], _ run: @escaping @MainActor () -> Void) {
    let action = g_simple_action_new(name, nil)
    connect(UnsafeMutableRawPointer(action), "activate", run)
    g_action_map_add_action(window.opaque, action)
    gtk_application_set_accels_for_action(
      application.cast(), "win." + name, keys.map { g_intern_string($0) } + [nil])
  }

  private func showAbout() {
    let about: Widget = adw_about_window_new()
    adw_about_window_set_application_name(about.opaque, "Nearby")
    adw_about_window_set_application_icon(about.opaque, Program.id)
    adw_about_window_set_version(about.opaque, nearbyVersion)
    adw_about_window_set_developer_name(about.opaque, "Send files to devices nearby")
    gtk_window_set_transient_for(about.cast(), window.cast())
    gtk_window_present(about.cast())
  }
}
