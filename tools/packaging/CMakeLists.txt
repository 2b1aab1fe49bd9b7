# What `cmake --install` installs, and the Debian package that CPack makes of it.
include(GNUInstallDirs)

add_custom_command(OUTPUT headway.1.gz DEPENDS headway write-manual VERBATIM
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/write-manual" "$<TARGET_FILE:headway>" headway.1.gz)
add_custom_target(manual ALL DEPENDS headway.1.gz)

install(TARGETS headway)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/headway.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES completion.bash RENAME headway DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(FILES headway.service headway.socket headway-api.socket DESTINATION lib/systemd/system)
install(FILES sysusers.conf RENAME headway.conf DESTINATION lib/sysusers.d)
install(FILES headway.toml jobs.conf ../monitoring/alerts.yml ../monitoring/grafana.json
        DESTINATION "${CMAKE_INSTALL_DATADIR}/headway")
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/" TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# Only the package writes to /etc, because only dpkg keeps the operator's changes there.
install(FILES headway.toml DESTINATION /etc/headway COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};headway;ALL;/" "${PROJECT_BINARY_DIR};headway;debian;/")

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Headway maintainers <root@localhost>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "durable webhook inbox and work queue")
set(CPACK_PACKAGE_DESCRIPTION "Headway stores each webhook before it answers, and never hands out work which
something newer has made pointless.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap, ca-certificates, git, init-system-helpers, systemd | systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm postrm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/debian/")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
