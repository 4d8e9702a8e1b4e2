# The `rouse` command, which needs no checkout, and the source tarball.

PREFIX = /usr/local
VERSION = 1.0
# No shell expands the ~ in PREFIX=~/.local once it is quoted, and some never do.
INSTALL_ROOT = $(call quote,$(DESTDIR)$(if $(filter ~/%,$(firstword $(PREFIX))),$(HOME)$(subst ~/,/,$(PREFIX)),$(PREFIX)))
INSTALL_HOME = $(INSTALL_ROOT)/lib/rouse
DIST = rouse-$(VERSION)

.PHONY: install uninstall dist

install: all ## install the rouse command under PREFIX (/usr/local)
	@rm -rf $(INSTALL_HOME)/files
	@install -d $(INSTALL_ROOT)/bin $(INSTALL_HOME) $(INSTALL_HOME)/files
	@install -m 755 tools/rouse.py $(BUILD)/mkfs $(BUILD)/fsck $(INSTALL_HOME)
	@install -m 644 tools/launch.py tools/machine.py $(OUT)/kernel LICENSE $(INSTALL_HOME)
	@install -m 644 $(PROGRAMS) $(INSTALL_HOME)/files
	@install -m 644 README.md $(INSTALL_HOME)/files/README
	@ln -sf ../lib/rouse/rouse.py $(INSTALL_ROOT)/bin/rouse
	@echo Installed $(INSTALL_ROOT)/bin/rouse

uninstall: ## remove the rouse command, but no disk image
	rm -rf $(INSTALL_HOME) $(INSTALL_ROOT)/bin/rouse

dist: need-python ## make build/rouse-VERSION.tar.gz, which builds without git
	@mkdir -p $(BUILD)
	@$(PYTHON) tools/dist.py $(DIST) $(BUILD)/$(DIST).tar.gz
	@echo Made $(BUILD)/$(DIST).tar.gz
