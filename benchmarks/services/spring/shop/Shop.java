package shop;

import jakarta.persistence.CascadeType;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.Index;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Customers' purchases, as JSON over HTTP, kept by Hibernate in H2. */
@SpringBootApplication
public class Shop {
  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }
}

@Entity
@Table(indexes = @Index(columnList = "customer"))
class Purchase {
  @Id long id;
  @Version Integer version;
  String customer;

  @OneToMany(mappedBy = "purchase", cascade = CascadeType.ALL, orphanRemoval = true)
  @OrderBy("product")
  List<Item> items = new ArrayList<>();
}

@Entity
class Item {
  @Id @GeneratedValue Long id;

  @ManyToOne(fetch = FetchType.LAZY)
  Purchase purchase;

  String product;
  int quantity;
  BigDecimal price;
}

interface Purchases extends JpaRepository<Purchase, Long> {
  long countByCustomer(String customer);

  @Query("select coalesce(sum(i.quantity * i.price), 0) from Item i where i.purchase.customer = :customer")
  BigDecimal spentBy(String customer);
}

@RestController
class Counter {
  record Line(String product, int quantity, BigDecimal price) {}

  record Form(String customer, List<Line> lines) {}

  record Account(long purchases, BigDecimal spent) {}

  private final Purchases purchases;

  Counter(Purchases purchases) {
    this.purchases = purchases;
  }

  @PutMapping("/purchases/{id}")
  @ResponseStatus(HttpStatus.CREATED)
  @Transactional
  public void put(@PathVariable long id, @RequestBody Form form) {
    Purchase purchase = purchases.findById(id).orElseGet(Purchase::new);
    purchase.id = id;
    purchase.customer = form.customer();
    purchase.items.clear();
    for (Line line : form.lines()) {
      Item item = new Item();
      item.purchase = purchase;
      item.product = line.product();
      item.quantity = line.quantity();
      item.price = line.price();
      purchase.items.add(item);
    }
    purchases.save(purchase);
  }

  @GetMapping("/purchases/{id}")
  @Transactional(readOnly = true)
  public ResponseEntity<Form> get(@PathVariable long id) {
    return ResponseEntity.of(purchases.findById(id).map(purchase -> new Form(
        purchase.customer,
        purchase.items.stream().map(item -> new Line(item.product, item.quantity, item.price)).toList())));
  }

  @DeleteMapping("/purchases/{id}")
  public void delete(@PathVariable long id) {
    purchases.deleteById(id);
  }

  @GetMapping("/customers/{name}")
  @Transactional(readOnly = true)
  public Account account(@PathVariable String name) {
    return new Account(purchases.countByCustomer(name), purchases.spentBy(name).setScale(2));
  }
}
